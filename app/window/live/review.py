"""Tracking the whole of the open video in the background, and keeping the user's corrections."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from ....core.pipeline.export import Export, ExportReport, run_export
from ....core.review.corrections import NO_CORRECTIONS, Corrections
from ....core.review.corrections_file import MAX_CORRECTIONS, CorrectionsFile
from ....core.review.guide import Guide
from ....core.support.arrays import Array, Points
from ....core.support.errors import FacefitError
from ....core.support.limits import MAX_REVIEWED_FRAMES
from ....core.support.monitor import Monitor
from ....core.tables.timeline import doubtful
from ....core.tables.tracks import Tracks
from ....core.tracking.attempt import same_place
from ....core.tracking.guidance import Choice, InBox, Restart, Subject
from ....core.tracking.result import Result
from ....core.tracking.track import SUBJECT_ID
from ..session import Session, Topic
from ..tasks import Task
from .player import Player

SETTLE_MILLISECONDS = 250
"""A slider that is being dragged does not start the tracking again at each step."""
WATCH_MILLISECONDS = 120


class Review(QObject):
    """While a video is open, `tracks` fills with what an export of the video would write."""

    changed = Signal()
    """Emitted when another video is opened, or its corrections change."""
    progressed = Signal()

    def __init__(self, session: Session, player: Player) -> None:
        super().__init__(player)
        self._session, self._player = session, player
        self.tracks: Tracks | None = None
        self.earlier: Tracks | None = None
        """The tracks from before the last change, which are kept until the new ones are whole."""
        self.stage = ""
        """What is being done, if anything."""
        self._file: CorrectionsFile | None = None
        self._states, self._position = [NO_CORRECTIONS], 0
        self._guide: Guide | None = None
        self._shown_to = 0
        self._disk = ThreadPoolExecutor(1, "corrections")  # so that saves keep their order
        self._reading, self._tracking = Task(self, self._refused), Task(self, session.warn)
        self._settling = QTimer(self, singleShot=True, interval=SETTLE_MILLISECONDS)
        self._settling.timeout.connect(self._track)
        self._watch = QTimer(self, interval=WATCH_MILLISECONDS)
        self._watch.timeout.connect(self._look)
        self._tracking.ended.connect(self._look)
        player.opened.connect(self._open)
        player.chose.connect(self._take_choice)
        player.took_neutral.connect(
            lambda index: self.correct(replace(self.corrections, neutral=index))
        )
        session.preferences_changed.connect(self._outdate)
        session.model_changed.connect(self._use_model)

    @property
    def is_active(self) -> bool:
        """Whether the source is a video that can be corrected."""
        return self.tracks is not None

    @property
    def is_whole(self) -> bool:
        """Whether every frame has been tracked."""
        return self.is_active and not (self._tracking.running or self._settling.isActive())

    @property
    def corrections(self) -> Corrections:
        """The corrections after every change, undo and redo so far."""
        return self._states[self._position]

    @property
    def doubtful(self) -> Array:
        """The first and last frame index of each stretch that is lost, unsure or covered."""
        if self.tracks is None:
            return np.empty((0, 2), int)
        return doubtful(self.tracks.columns, self.corrections.exclusions)

    def shapes(self, result: Result) -> dict[int | None, Points]:
        """Each face's points in a frame, by its id: as the user left them, or else as fitted.

        With no face, these are the points of the fit that lost one, under `None`.
        """
        shapes: dict[int | None, Points] = {face.id: face.points for face in result.faces}
        if not shapes and result.attempt:
            shapes[None] = result.attempt.fit.points
        for restart in self.corrections.restarts_at(result.frame.index):
            if restart.points and restart.face in shapes:  # the tracks may not have got here yet
                shapes[restart.face] = np.array(restart.points)
        return shapes

    def correct(self, corrections: Corrections) -> None:
        """Make a change that can be undone."""
        if len(corrections.restarts) + len(corrections.exclusions) > MAX_CORRECTIONS:
            self._session.warn(f"A video takes at most {MAX_CORRECTIONS:,} corrections.")
        elif self.is_active and corrections != self.corrections:
            self._states[self._position + 1 :] = [corrections]
            self.travel(1)

    def can_travel(self, steps: int) -> bool:
        """Whether there is anything to undo (-1) or redo (1)."""
        return 0 <= self._position + steps < len(self._states)

    def travel(self, steps: int) -> None:
        """Undo or redo, and save the result."""
        if self._file is None or not self.can_travel(steps):
            return
        self._position += steps
        self._disk.submit(self._save, self._file, self.corrections)
        self._track()

    def close(self) -> None:
        """Finish saving."""
        self._settling.stop()
        self._disk.shutdown()

    def _open(self) -> None:
        player, model = self._player, self._session.model
        for running in (self._reading, self._tracking):
            running.cancel()
        self.tracks = self.earlier = self._file = self._guide = None
        self._states, self._position = [NO_CORRECTIONS], 0
        self.changed.emit()
        if player.source and (player.source.n_frames or 0) > MAX_REVIEWED_FRAMES:
            self._session.said.emit(
                f"A video of over {MAX_REVIEWED_FRAMES:,} frames gets no timeline."
            )
        elif player.spec.is_video:
            file = self._file = CorrectionsFile(Path(player.spec.text))
            player.use_tracks(None, None)
            self._reading.run(self._disk.submit(file.read, model).result, self._begin)

    def _begin(self, corrections: Corrections) -> None:
        self._states, self._position = [corrections], 0
        if corrections and self._file:
            self._session.said.emit(f"Using {self._file.path.name}: {corrections}")
        self._track()

    def _refused(self, reason: str) -> None:
        self._session.warn(f"{reason}. The video is shown without them.", Topic.SOURCE)
        self._begin(NO_CORRECTIONS)

    def _save(self, file: CorrectionsFile, corrections: Corrections) -> None:
        """Write the corrections, and tell the user. This runs on the thread that saves."""
        try:
            file.write(corrections)
        except (FacefitError, OSError) as error:
            self._session.warn(
                f"The corrections last only while this video is open: {error}", Topic.FILES
            )
        else:
            self._session.wrote(
                f"Saved in {file.path}: {corrections}" if corrections else "No corrections are left"
            )

    def _take_choice(self, choice: Choice, chosen: Subject) -> None:
        if isinstance(choice, InBox):
            face = SUBJECT_ID if self.corrections.subject else self._face_at(chosen)
            self.correct(self.corrections.restarted(Restart(chosen.index, chosen.pose, face=face)))
        else:
            self.correct(self.corrections.following(chosen, self._face_at(chosen)))

    def _face_at(self, chosen: Subject) -> int | None:
        """The id that the tracks give the object that was chosen, if they have that object."""
        result = self._player.result
        if not (result and self.tracks and self.tracks.covers(result.frame.index)):
            return None
        faces, pose_of = self.tracks.replay(result.frame).faces, result.model.shape.pose_of
        return next((f.id for f in faces if same_place(pose_of(f.points), chosen.pose)), None)

    def _use_model(self) -> None:
        if self.tracks is None or self._session.model.aam is not self.tracks.model.aam:
            self._open()
        else:  # it has only learned a face
            self._track()

    def _outdate(self) -> None:
        if self.tracks and self.tracks.settings != self._session.preferences.tracking:
            self._guide = None
            self._settling.start()

    def _track(self) -> None:
        player = self._player
        model = self._session.model
        settings = self._session.preferences.tracking
        if self._file is None or player.source is None:
            return
        self._settling.stop()
        self.earlier = self.earlier or self.tracks
        tracks, guide = Tracks(model, settings), self._guide
        export = Export(player.spec, model, settings, box=player.box, corrections=self.corrections)
        self.tracks = tracks

        def work() -> Iterator[Guide | ExportReport]:
            monitor = Monitor(self._progress, cancelled=Task.cancellation())
            yield (traced := export.traced(monitor, guide))
            yield run_export(replace(export, guide=traced), monitor, tracks=tracks)

        self._tracking.stream(work, self._take)
        self._shown_to, self.stage = 0, "Tracking"
        self._watch.start()
        self._show()

    def _progress(self, stage: str, done: float) -> None:  # on the task's thread
        self.stage = f"{stage}… {done:.0%}"

    def _take(self, item: Guide | ExportReport) -> None:
        if isinstance(item, Guide):
            self._guide = item
            return
        self.earlier = None
        if item.problems:
            self._session.warn(". ".join(item.problems[:3]), Topic.SOURCE)

    def _look(self) -> None:
        """Show a paused frame again once the tracks have reached it."""
        if not self._tracking.running:
            self._watch.stop()
            self.stage = ""
        result = self._player.result
        n_done = self.tracks.n_frames if self.tracks else 0
        if result and self._shown_to <= result.frame.index < n_done:
            self._player.use_tracks(self.tracks, self.corrections)
        self._shown_to = n_done
        self.progressed.emit()

    def _show(self) -> None:
        self._player.use_tracks(self.tracks, self.corrections)
        self.changed.emit()
