"""The `facefit` command. Each command imports what it needs when it runs, so help is instant."""

import io
import os
import sys

import typer

from ...core.support.errors import FacefitError
from ...core.support.files import ignore_closed_pipe
from ...core.support.limits import MAX_PIXELS
from . import about, convert, evaluate, fit, live, track, train
from .command import Verbose, as_command, show_log
from .terminal import say

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
for command in (
    live.live,
    track.track,
    fit.fit,
    train.train,
    evaluate.evaluate,
    convert.convert,
    about.info,
    about.cameras,
):
    app.command()(as_command(command))


@app.callback(invoke_without_command=True)
def _default(context: typer.Context, verbose: Verbose = False) -> None:
    """Track faces with Active Shape and Appearance Models. With no command, open the window."""
    if verbose:
        show_log()
    if context.invoked_subcommand is None:
        live.live()


def main() -> None:
    """Run a command, and turn bad input into one line and an exit status of 1."""
    # OpenCV reads these as it loads. Its own complaints would only repeat ours, less clearly.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    os.environ.setdefault("OPENCV_IO_MAX_IMAGE_PIXELS", str(MAX_PIXELS))
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("PYTHONSAFEPATH", "1")  # a worker imports nothing from the user's folder
    for stream in (sys.stdout, sys.stderr):  # on Windows, a redirected one has the local code page
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="facefit")
    except FacefitError as error:
        say(f"facefit: {error}")
        sys.exit(1)
    except OSError as error:
        if ignore_closed_pipe(error):
            sys.exit(0)
        say(f"facefit: {error.filename or 'error'}: {error.strerror or error}")
        sys.exit(1)
