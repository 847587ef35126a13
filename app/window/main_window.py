"""The window: a bar of workspaces, the one on show, and messages."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QProgressBar, QStackedWidget, QTabBar, QWidget

from ...core.geometry.box import Box
from ...core.media.capture import list_cameras
from ...core.media.images import IMAGE_SUFFIXES
from ...core.model.model import Model
from ...core.model.model_file import load_model
from ...core.support.errors import FacefitError
from ...core.tracking.warm_up import warm_up
from .banner import Banner
from .controls import STRETCH, column, flexible, holder, label, row, shortcut
from .models import ModelFiles
from .preferences import Preferences, save_preferences
from .session import Session
from .tasks import Task
from .theme import apply_theme
lazy from ...core.training.loading import MIN_PICTURES
lazy from .annotator.workspace import AnnotatorWorkspace
lazy from .explorer.workspace import ExplorerWorkspace
lazy from .inspector.workspace import InspectorWorkspace
lazy from .live.workspace import LiveWorkspace
lazy from .menus import MenuActions, build_menus
lazy from .study import StudyDialog

LIVE, INSPECT, EXPLORE, ANNOTATE = range(4)
MESSAGE_MILLISECONDS = 12_000


class MainWindow(QMainWindow):
    """Shows progress until the kernels are ready. Each workspace is built when first shown."""

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self.session = session = Session(preferences)
        self.ready = False
        self.closing_messages: list[str] = []
        """After closing: what became of the files that were being written."""
        self._loading, self.models = Task(self, session.warn), ModelFiles(session, self)
        self.setWindowTitle("facefit")
        self.setAcceptDrops(True)
        self.resize(*preferences.window_size)

        self.tabs, self.pages = QTabBar(drawBase=False), QStackedWidget()
        for name in ("Live", "Inspect", "Explore", "Annotate"):
            self.tabs.addTab(name)
        self.tabs.setEnabled(False)
        self.tabs.currentChanged.connect(self._show_workspace)
        self.menuBar().setCornerWidget(self.tabs)
        self._progress = QProgressBar(textVisible=False)
        self._progress.setFixedWidth(320)
        words = label(
            "Getting ready. The first launch compiles the tracker for this computer.", "note"
        )
        centred = (
            row(STRETCH, part, STRETCH)
            for part in (label("facefit", "title"), self._progress, words)
        )
        self.pages.addWidget(holder(column(STRETCH, *centred, STRETCH, spacing=14)))

        self.banner, self.message, self._timings = Banner(), flexible(label()), label(name="note")
        self._body = body = column(self.banner, (self.pages, 1))
        body.setContentsMargins(8, 4, 8, 0)
        self.setCentralWidget(holder(body))
        self.statusBar().setSizeGripEnabled(False)
        self.statusBar().setContentsMargins(8, 0, 8, 0)
        self.statusBar().addWidget(self.message, 1)
        self.sending_sign = label(name="alert")
        self.statusBar().addPermanentWidget(self.sending_sign)
        self.statusBar().addPermanentWidget(self._timings)
        self._fading = QTimer(self, singleShot=True, interval=MESSAGE_MILLISECONDS)
        self._fading.timeout.connect(self.message.clear)
        shortcut(self, "Escape", self._escape, "Dismiss a message, or end the presentation")

        session.said.connect(self.say)
        session.warned.connect(self.banner.warn)
        session.outdated.connect(self.banner.outdate)
        session.theme_changed.connect(lambda: apply_theme(self, session.theme))
        apply_theme(self, session.theme)

    def begin(
        self,
        model: Model | None,
        path: Path | None,
        source: str | None,
        box: Box | None = None,
        rate: float | None = None,
    ) -> None:
        """Get ready in the background, then play `source`: by default a camera or the demo."""

        def prepare() -> Iterator[float | Model]:
            yield 0.1
            loaded = model or load_model(path)
            yield from warm_up(loaded)
            yield loaded

        def advance(step: float | Model) -> None:
            if not isinstance(step, Model):
                self._progress.setValue(round(100 * step))
                return

            self.session.set_model(step, path)
            self.live.timed.connect(self._timings.setText)
            self.live.sending.changed.connect(self._show_sending)
            self.live.inspection_wanted.connect(self._inspect)
            actions = MenuActions(
                self.play,
                lambda: self.study.open_or_ask(),
                self.models.use,
                self.models.ask_and_save,
                self.toggle_presenting,
                self.pages.currentWidget,
            )
            build_menus(self, self.session, self.live, self.tabs, actions)
            self.tabs.setEnabled(True)
            self.ready = True
            self._show_workspace(LIVE)
            if source is None:
                self._play_default(box)
            else:
                self.live.player.open(source, box, rate)

        self._loading.stream(prepare, advance)

    @cached_property
    def live(self) -> LiveWorkspace:
        """The Live workspace."""
        return LiveWorkspace(self.session, self.models.may_discard)

    @cached_property
    def inspector(self) -> InspectorWorkspace:
        """The Inspect workspace."""
        return InspectorWorkspace(self.session)

    @cached_property
    def explorer(self) -> ExplorerWorkspace:
        """The Explore workspace."""
        workspace = ExplorerWorkspace(
            self.session, lambda: self.live.player.result, self._annotated
        )
        workspace.worn.connect(lambda: self.tabs.setCurrentIndex(LIVE))
        return workspace

    @cached_property
    def annotator(self) -> AnnotatorWorkspace:
        """The Annotate workspace."""
        workspace = AnnotatorWorkspace(self.session, lambda: self.live.player.result)
        workspace.training.trained.connect(self.models.use)
        return workspace

    @cached_property
    def study(self) -> StudyDialog:
        """The table of a folder of videos."""
        return StudyDialog(self, self.session, self.play)

    def play(self, source: str | Path, rate: float | None = None) -> None:
        """Track a source in the Live workspace. A `rate` makes pictures a video."""
        self.live.player.open(str(source), rate=rate)
        self.tabs.setCurrentIndex(LIVE)

    def toggle_presenting(self) -> None:
        """Fill the screen with the picture, in thick lines and large type. The keys still work."""
        presenting = not self.session.presenting
        state = self.windowState() & ~Qt.WindowState.WindowFullScreen
        self.setWindowState(state | Qt.WindowState.WindowFullScreen if presenting else state)
        self.menuBar().setVisible(not presenting)
        self.statusBar().setVisible(not presenting)
        self._body.setContentsMargins(*((0, 0, 0, 0) if presenting else (8, 4, 8, 0)))
        self.banner.hide()
        self.session.present(presenting)

    def say(self, text: str) -> None:
        """Show a passing message."""
        self.message.setText(text)
        self._fading.start()

    def close_unasked(self) -> None:
        """Close on a signal, when nobody may be there to answer a question."""
        self.session.unsaved = None
        self.close()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(self.ready and any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        path = Path(next(url for url in event.mimeData().urls() if url.isLocalFile()).toLocalFile())
        workspace = self.tabs.currentIndex()
        if path.suffix.lower() == ".npz":
            self.models.use(path)
        elif workspace == INSPECT and path.suffix.lower() in IMAGE_SUFFIXES:
            self.inspector.open_picture(path)
        elif workspace in (EXPLORE, ANNOTATE) and path.is_dir():
            (self.annotator if workspace == ANNOTATE else self.explorer).open_folder(path)
        else:
            self.play(path)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.models.may_discard():
            event.ignore()
            return
        self.session.unsaved = None
        self.hide()
        tasks = self.findChildren(Task)
        if self.ready:
            self.ready, self.closing_messages = False, self.live.shut_down()
        for task in tasks:
            task.cancel()
        for task in tasks:
            task.finish()
        if not (self.isFullScreen() or self.isMaximized()):
            self.session.update(window_size=(self.width(), self.height()))
        try:
            save_preferences(self.session.preferences)
        except FacefitError as error:
            self.closing_messages.append(f"The settings were not saved: {error}")

    def _play_default(self, box: Box | None) -> None:
        cameras, last = list_cameras(), self.session.preferences.camera
        if cameras:
            self.live.player.open(str(last if last in cameras else min(cameras)), box)
        else:
            self.live.player.fall_back(
                "No camera was found, so this is the demo: a face that the model draws itself. "
                "Drop a video or a picture here to track that."
            )

    def _show_workspace(self, index: int) -> None:
        page: QWidget = getattr(self, ("live", "inspector", "explorer", "annotator")[index])
        if self.pages.indexOf(page) < 0:
            self.pages.addWidget(page)
        self.pages.setCurrentWidget(page)
        self._timings.setVisible(index == LIVE)
        page.setFocus()

    def _annotated(self) -> Path | None:
        document = self.annotator.document if "annotator" in vars(self) else None
        has_shapes = document and sum(page.finished for page in document.pages) >= MIN_PICTURES
        return document.folder if document and has_shapes else None

    def _show_sending(self) -> None:
        """Show in the status bar, which every workspace has, whether anything is being sent."""
        self.sending_sign.setText("● Sending" if self.live.sending.targets else "")

    def _inspect(self) -> None:
        if result := self.live.player.result:
            player = self.live.player
            past_fits = [
                past
                for past in player.history.past_fits()
                if past.taken_at <= result.frame.taken_at
            ]
            with self.session.reporting():
                self.inspector.freeze(result, past_fits)
                self.tabs.setCurrentIndex(INSPECT)

    def _escape(self) -> None:
        if self.banner.isVisible():
            self.banner.hide()
        elif self.session.presenting:
            self.toggle_presenting()
