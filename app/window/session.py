"""What all the workspaces share: the model, the preferences, and a line to the user."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from enum import Enum, auto
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from ...core.detection.building import build_detector
from ...core.detection.detector import Detector
from ...core.effects.effect import Effect
from ...core.media.images import IMAGE_SUFFIXES
from ...core.model.model import Model
from ...core.support.errors import FacefitError
from ..drawing.colours import Theme
from .preferences import Preferences
from .theme import theme_for

PICTURES = f"Pictures ({' '.join(f'*{suffix}' for suffix in IMAGE_SUFFIXES)});;All files (*)"


class Topic(Enum):
    """What a warning is about, which decides when it is taken down."""

    ACTION = auto()
    """Something that the user just tried. It goes when anything is next opened or written."""
    SOURCE = auto()
    MODEL = auto()
    FILES = auto()
    """What became of files. It goes when others are written."""


class Session(QObject):
    """Any thread may emit `said`, `warned` and `outdated`."""

    model_changed = Signal()
    preferences_changed = Signal()
    theme_changed = Signal()
    effect_changed = Signal()
    presenting_changed = Signal()
    said = Signal(str)
    warned = Signal(str, Topic)
    outdated = Signal(Topic)

    model: Model
    detector: Detector
    """The model's, for pictures."""

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self.preferences = preferences
        self.model_path: Path | None = None
        """The file of the model's fitters; `None` for the shipped model."""
        self.unsaved: Model | None = None
        """The model in use, while it exists only in memory."""
        self.effect = Effect()
        self.presenting = False
        """Whether an audience is watching, from further away."""

    @property
    def theme(self) -> Theme:
        """The colours in use."""
        return theme_for(self.preferences.theme)

    @property
    def noun(self) -> str:
        """What the model's objects are called."""
        return "face" if self.model.is_face68 or self.model.scheme.face else "object"

    @property
    def specimens(self) -> Path | None:
        """The folder that the model in use was trained on, if that was done in the window."""
        model, folder = self.preferences.specimens
        return Path(folder) if model == str(self.model_path) and Path(folder).is_dir() else None

    def set_model(self, model: Model, path: Path | None, *, saved: bool = True) -> None:
        """Use another model everywhere."""
        self.unsaved = None if saved else model
        self.model, self.model_path, self.detector = model, path, build_detector(model)
        self.outdated.emit(Topic.MODEL)
        self.effect = Effect()
        self.model_changed.emit()
        self.effect_changed.emit()

    def change_effect(self, **changes: Any) -> None:
        """Change how the model draws the tracked faces."""
        self.effect = replace(self.effect, **changes)
        self.effect_changed.emit()

    def present(self, presenting: bool) -> None:
        """Enter or leave presentation mode."""
        self.presenting = presenting
        self.presenting_changed.emit()

    def update(self, **changes: Any) -> None:
        """Change some preferences."""
        before, self.preferences = self.preferences, replace(self.preferences, **changes)
        if self.preferences.theme != before.theme:
            self.theme_changed.emit()
        if self.preferences != before:
            self.preferences_changed.emit()

    def warn(self, text: str, topic: Topic = Topic.ACTION) -> None:
        """Show a message above the workspace. Any thread may call this."""
        self.warned.emit(text, topic)

    def wrote(self, text: str) -> None:
        """Say that files were written."""
        self.outdated.emit(Topic.FILES)
        self.said.emit(text)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Show bad input as a warning."""
        try:
            yield
        except (FacefitError, OSError) as error:
            self.warn(str(error))

    def ask_open(self, parent: QWidget, title: str, kinds: str) -> Path | None:
        """Ask for a file to read."""
        return self._chosen(
            QFileDialog.getOpenFileName(parent, title, self.preferences.folder, kinds)[0]
        )

    def ask_folder(self, parent: QWidget, title: str) -> Path | None:
        """Ask for a folder."""
        return self._chosen(
            QFileDialog.getExistingDirectory(parent, title, self.preferences.folder)
        )

    def ask_save(self, parent: QWidget, title: str, suggestion: str) -> Path | None:
        """Ask for a file to write. The dialog asks before it gives one that exists."""
        suffix, folder = Path(suggestion).suffix, Path(self.preferences.folder)
        path = self._chosen(
            QFileDialog.getSaveFileName(parent, title, str(folder / suggestion), f"*{suffix}")[0]
        )
        if path is None or path.suffix:
            return path
        if path.with_suffix(suffix).exists():  # the dialog has not asked about this name
            self.warn(
                f"{path.with_suffix(suffix)} exists; choose it by its full name to replace it"
            )
            return None
        return path.with_suffix(suffix)

    def _chosen(self, name: str) -> Path | None:
        if not name:
            return None
        self.outdated.emit(Topic.ACTION)
        self.update(folder=str(Path(name).parent))
        return Path(name)
