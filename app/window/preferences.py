"""The settings that the window remembers."""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from platformdirs import user_config_path

from ...core.datasets.formats.record import parse_json, read_text
from ...core.outputs.sending import OPENTRACK_PORT, THIS_MACHINE, VMC_PORT, Gains
from ...core.support.errors import FacefitError, require
from ...core.support.files import write_text
from ...core.support.typed import typed
from ...core.tracking.settings import DEFAULTS, Settings
from ..overlays import Overlay, View

THEMES = ("system", "light", "dark")
FIRST_MIN_SIZE = 1 / 6
"""What 0.1.0 stored for its default. The slider cannot give it, so it was nobody's choice."""


@dataclass(frozen=True)
class Preferences:
    """An immutable set of choices."""

    theme: str = "system"
    method: str = DEFAULTS.method
    view: str = View.OVERLAY.value
    layers: tuple[str, ...] = (Overlay.CONTOURS.value, Overlay.TEXTURE.value)
    opacity: float = 1.0
    plots: bool = False
    """Whether plots are shown under the picture."""
    face_panel: bool = False
    """Whether the head's side view and the expression's bars are shown."""
    opentrack: str = f"{THIS_MACHINE}:{OPENTRACK_PORT}"
    vmc: str = f"{THIS_MACHINE}:{VMC_PORT}"
    """Where each would be sent. Whether it is, is never remembered."""
    gains: tuple[float, float, float, float, float, float] = (1.0, 1.0, 1.0, 1.0, 1.0, 1.0)
    """The factor of each axis that is sent: x, y, z, yaw, pitch and roll."""
    mirror: bool = True
    """Whether a camera's picture is mirrored on screen. A file's never is."""
    max_faces: int = DEFAULTS.max_faces
    smoothing: float = DEFAULTS.smoothing
    min_size: float = DEFAULTS.min_size
    field_of_view: float = DEFAULTS.field_of_view
    camera: int = 0
    camera_size: tuple[int, int] = (640, 480)
    camera_rate: int = 30
    window_size: tuple[int, int] = (1280, 720)
    specimens: tuple[str, str] = ("", "")
    """The model that was last trained in the window, and the folder that it was trained on."""
    folder: str = ""
    """Where file dialogs open."""

    def __post_init__(self) -> None:
        require(self.tracking and self.theme in THEMES, "unknown theme")
        require(self.view in list(View), "unknown view")
        require(0 <= self.opacity <= 1, "the opacity is out of range")
        Gains(*self.gains).checked()
        counts = (*self.camera_size, self.camera_rate, *self.window_size, self.camera + 1)
        require(all(0 < count < 20_000 for count in counts), "a size is out of range")

    @property
    def tracking(self) -> Settings:
        """The tracker's share of them."""
        return Settings(
            self.method, self.max_faces, self.smoothing, self.field_of_view, self.min_size
        )


def preferences_path() -> Path:
    """`FACEFIT_SETTINGS`, or a file in the user's configuration folder."""
    return Path(
        os.environ.get("FACEFIT_SETTINGS") or user_config_path("facefit", False) / "settings.json"
    )


def load_preferences() -> tuple[Preferences, str]:
    """The saved settings, and a warning if any were damaged. Those fall back to their defaults."""
    path, preferences = preferences_path(), Preferences()
    if not path.exists():
        return preferences, ""
    causes = []
    try:
        stored: dict[str, Any] = parse_json(read_text(path))
    except (FacefitError, OSError) as error:
        stored, causes = {}, [str(error)]
    if stored.get("min_size") == FIRST_MIN_SIZE:
        del stored["min_size"]
    for key in stored.keys() & asdict(preferences).keys():
        try:
            preferences = replace(
                preferences, **{key: getattr(typed({key: stored[key]}, Preferences), key)}
            )
        except FacefitError, OverflowError:
            causes.append(key)
    if not causes:
        return preferences, ""
    old, named = path.with_suffix(".damaged"), ", ".join(sorted(causes))
    with suppress(OSError):
        path.replace(old)
    return preferences, f"Damaged settings have been reset ({named}). The old file is {old}"


def save_preferences(preferences: Preferences) -> None:
    """Write the settings atomically."""
    write_text(preferences_path(), json.dumps(asdict(preferences), indent=2) + "\n")
