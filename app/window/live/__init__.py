"""The Live workspace: a source, tracked as it plays."""
