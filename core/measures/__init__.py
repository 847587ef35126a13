"""One module for each thing that is measured of a tracked object."""
