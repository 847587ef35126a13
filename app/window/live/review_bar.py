"""The timeline, with the controls that find a bad stretch and mend it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from ....core.datasets.edits import add_picture
from ....core.review.corrections import Corrections
from ..controls import button, card, flexible, label, row, shortcut
from ..session import Session
from ..tasks import Task
from .player import Player
from .review import Review
from .timeline_view import TimelineView
from .video_view import VideoView


class ReviewBar(QWidget):
    """The bar under the picture, which is on show while the source is a video."""

    def __init__(self, session: Session, player: Player, review: Review, video: VideoView) -> None:
        super().__init__()
        self._session, self._player, self._review = session, player, review
        self.timeline = timeline = TimelineView(session, player, review)
        self.status, self._saving = flexible(label(name="note")), Task(self, session.warn)
        self._exclude = button(
            "Exclude",
            "Leave the selected stretch out of every export",
            partial(self._correct_selection, Corrections.excluding),
            "Delete",
        )
        self._clear = button(
            "Clear",
            "Remove the corrections in the selected stretch",
            partial(self._correct_selection, Corrections.cleared),
            "Backspace",
        )
        self._undo = button("Undo", "Undo a correction", partial(review.travel, -1), "Ctrl+Z")
        self._redo = button("Redo", "Redo a correction", partial(review.travel, 1), "Ctrl+Shift+Z")
        self._drag = button(
            "Move points",
            "Drag this frame's points, to restart the track from them",
            self._toggle_dragging,
            "U",
            checkable=True,
        )
        self._video = video
        buttons = (
            button(
                "Next doubt",
                "Go to the next stretch that is lost, unsure or covered",
                self.jump,
                "J",
            ),
            self._drag,
            self._exclude,
            self._clear,
            self._undo,
            self._redo,
            button(
                "Add to set…",
                "Add this frame and its points to a folder to train on",
                self._add_to_set,
                "Y",
            ),
        )
        self.setLayout(
            row(card(timeline, row(*buttons, (self.status, 1), spacing=5), spacing=2, margin=7))
        )
        for key, action, meaning in (
            ("Shift+J", partial(self.jump, -1), "Go to the doubtful stretch before"),
            ("[", partial(self._mark, 0), "Begin the selection at this frame"),
            ("]", partial(self._mark, 1), "End the selection at this frame"),
            ("PgUp", partial(timeline.zoom, 2), "Zoom the timeline and the plots in"),
            ("PgDown", partial(timeline.zoom, 0.5), "Zoom the timeline and the plots out"),
        ):
            shortcut(self, key, action, meaning)
        for signal in (review.changed, review.progressed, timeline.changed, video.dragging_changed):
            signal.connect(self._refresh)
        self._refresh()

    def jump(self, way: int = 1) -> None:
        """Pause on the next doubtful stretch, or the one before, and select it."""
        review, result = self._review, self._player.result
        if result is None:
            return
        stretches = review.doubtful
        ahead = stretches[way * (stretches[:, 0] - result.frame.index) > 0][::way]
        if len(ahead):
            self.timeline.select(*ahead[0].tolist())
            self._player.seek(int(ahead[0, 0]), pause=True)
        else:
            self._session.said.emit(
                f"Nothing is doubtful {'after' if way > 0 else 'before'} this frame."
            )

    def _mark(self, side: int) -> None:
        if result := self._player.result:
            ends = list(self.timeline.selection or (0, self.timeline.n_frames - 1))
            ends[side] = result.frame.index
            self.timeline.select(*ends)

    def _correct_selection(self, change: Callable[[Corrections, int, int], Corrections]) -> None:
        if selection := self.timeline.selection:
            self._review.correct(change(self._review.corrections, *selection))
            self.timeline.deselect()

    def _toggle_dragging(self) -> None:
        self._video.drag_points(self._drag.isChecked())

    def _add_to_set(self) -> None:
        session, result = self._session, self._player.result
        if result is None or not result.faces:
            session.said.emit("This frame has no points. Drag a box around the object first.")
            return
        points = next(iter(self._review.shapes(result).values()))
        stem = f"{Path(self._player.spec.text).stem}-frame{result.frame.index + 1:06}"
        if folder := session.ask_folder(self, "Add this frame to a folder of pictures"):
            self._saving.run(
                partial(add_picture, folder, stem, result.frame.image, points),
                lambda path: session.wrote(f"Wrote {path}, with its points"),
            )

    def _refresh(self) -> None:
        review = self._review
        self.setVisible(review.is_active)
        for tool in (self._exclude, self._clear):
            tool.setEnabled(self.timeline.selection is not None)
        self._undo.setEnabled(review.can_travel(-1))
        self._redo.setEnabled(review.can_travel(1))
        self._drag.setChecked(self._video.is_dragging_points)
        if review.is_active and self.isVisible():
            count = len(review.doubtful)
            doubts = f"{count or 'No'} doubtful stretch{'es' * (count != 1)}"
            self.status.setText(f"  {review.stage or doubts}")
