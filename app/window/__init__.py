"""The Qt window, with a folder for each workspace. Unless a docstring says otherwise, everything
here runs on the GUI thread."""
