"""A video's corrections as guidance for the tracker, frame by frame."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, takewhile

from ..geometry.box import Box
from ..geometry.pose import Pose
from ..media.reverse import backwards
from ..media.sources import Source, SourceKind
from ..model.model import Model
from ..support.monitor import Monitor
from ..tracking.attempt import FrameFitter
from ..tracking.backwards import follow_back
from ..tracking.guidance import NO_GUIDANCE, Guidance, Restart, Subject
from ..tracking.settings import Settings
from ..tracking.track import SUBJECT_ID, Track
from ..tracking.tracker import Tracker
from .corrections import NO_CORRECTIONS, Corrections


@dataclass(frozen=True)
class Guide:
    """Corrections, with where following them backwards found their faces, by frame index."""

    corrections: Corrections = NO_CORRECTIONS
    subject_poses: Mapping[int, Pose] = field(default_factory=dict)
    restart_hints: Mapping[int, Sequence[Restart]] = field(default_factory=dict)

    def at(self, index: int) -> Guidance:
        """What the corrections say about one frame."""
        corrections, subject = self.corrections, self.corrections.subject
        if corrections == NO_CORRECTIONS:
            return NO_GUIDANCE
        hints, is_absent = [*self.restart_hints.get(index, ())], False
        if subject and index <= subject.index:
            # From a restart of the subject on, that says where the subject is.
            earlier = takewhile(lambda restart: restart.index <= index, corrections.restarts)
            named = {restart.face for restart in chain(hints, earlier)}
            pose = None if SUBJECT_ID in named else self.subject_poses.get(index)
            if pose := subject.pose if index == subject.index else pose:
                hints.insert(0, Restart(index, pose, face=SUBJECT_ID))
            is_absent = pose is None and named.isdisjoint({SUBJECT_ID, None})
        return Guidance(
            restarts=corrections.restarts_at(index),
            hints=tuple(hints),
            has_subject=subject is not None,
            is_subject_absent=is_absent,
            is_neutral=index == corrections.neutral,
            is_excluded=corrections.excludes(index),
        )

    def traced(
        self,
        corrections: Corrections,
        source: Source,
        model: Model,
        settings: Settings,
        monitor: Monitor,
    ) -> Guide:
        """The guide for other corrections. If the subject is the same, its poses are used again."""
        subject, poses = corrections.subject, self.subject_poses
        if source.kind == SourceKind.PICTURES:  # a picture has no past
            return Guide(corrections)
        if subject != self.corrections.subject:
            poses = _subject_poses(subject, source, model, settings, monitor) if subject else {}
        hints: dict[int, list[Restart]] = defaultdict(list)
        for done, restart in enumerate(corrections.restarts):
            monitor.advance("Following the restarts back", done / len(corrections.restarts))
            rivals = (
                other.index
                for other in corrections.restarts[:done]
                if other.index < restart.index and _may_share_a_face(other, restart, settings)
            )
            for hint in _hints(restart, max(rivals, default=-1), source, model, settings):
                hints[hint.index].append(hint)
        return Guide(corrections, poses, dict(hints))


def _may_share_a_face(one: Restart, other: Restart, settings: Settings) -> bool:
    return settings.max_faces == 1 or one.face == other.face or None in (one.face, other.face)


def _subject_poses(
    subject: Subject, source: Source, model: Model, settings: Settings, monitor: Monitor
) -> dict[int, Pose]:
    """Track the subject back to the source's start. The subject may leave and return."""
    tracker, poses = Tracker(model, min_size=settings.min_size), {}
    hints: tuple[Restart, ...] = (Restart(subject.index, subject.pose, face=SUBJECT_ID),)
    for frame in backwards(source, subject.index):
        monitor.advance("Finding the chosen face", 1 - frame.index / (subject.index + 1))
        tracker.update(frame.image, -frame.timestamp, Guidance(hints=hints, has_subject=True))
        for track in tracker.details.tracks:
            poses[frame.index] = track.pose
        hints = ()
    return poses


def _hints(
    restart: Restart, stop: int, source: Source, model: Model, settings: Settings
) -> Iterator[Restart]:
    """Where a restart's face is in the frames before it, back to the one after the index `stop`."""
    frames = takewhile(lambda frame: frame.index > stop, backwards(source, restart.index))
    if (own := next(frames, None)) is None or own.index != restart.index:
        return
    found = FrameFitter.of(model, settings.method, own.image).restarted(
        restart.pose, restart.points
    )
    track = Track(model, found, Box.around(found.fit.points), own.timestamp)
    for index, _, attempt in follow_back(model, settings, track, chain([own], frames)):
        yield Restart(index, attempt.fit.pose, face=restart.face)
