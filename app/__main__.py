"""`python -m facefit.app` is the `facefit` command."""

from .cli import main

main()
