"""The one exception that facefit raises for bad input, and a check that raises it."""


class FacefitError(ValueError):
    """Input that cannot be used: a bad file, frame or setting.

    The message is one line, names the cause, and is fit to show. Any other exception that leaves
    facefit is the operating system's, or a bug.
    """


def require(condition: object, message: str) -> None:
    """Raise `FacefitError` unless `condition` holds."""
    if not condition:
        raise FacefitError(message)
