"""Where the user's corrections put a track in the frames before them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import chain, takewhile

from ..detection.building import build_detector
from ..geometry.pose import Pose
from ..media.reverse import backwards
from ..media.sources import Source, SourceKind
from ..model.model import Model
from ..support.monitor import Monitor
from ..tracking.attempt import FrameFitter
from ..tracking.backwards import follow_back
from ..tracking.choice import Restart, Subject
from ..tracking.settings import Settings
from ..tracking.tracker import Tracker
from .corrections import NO_CORRECTIONS, Corrections


@dataclass(frozen=True)
class Guide:
    """Corrections, with the poses by frame index that following them backwards gave."""

    corrections: Corrections = NO_CORRECTIONS
    subject_poses: Mapping[int, Pose] = field(default_factory=dict)
    restart_poses: Mapping[int, Pose] = field(default_factory=dict)

    def steer(self, tracker: Tracker, index: int) -> int | None:
        """Prepare a tracker for a frame. Returns the subject's id if that is known to be absent."""
        subject, restarts = self.corrections.subject, self.corrections.restarts
        identity = tracker.follow_subject(None) if subject else None
        pose = subject.pose if subject and subject.index == index else self.restart_poses.get(index)
        # From a restart on, that says where the subject is.
        firsts = [restart.index for restart in restarts[:1]]
        before = subject is not None and index < min([subject.index, *firsts])
        pose = pose or (self.subject_poses.get(index) if before else None)
        if restart := self.corrections.restart_at(index):
            tracker.restart(restart, by_hand=True)
        elif pose:
            tracker.restart(Restart(index, pose), by_hand=False)
        return identity if before and not pose else None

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
        restart_poses: dict[int, Pose] = {}
        before = -1
        for done, restart in enumerate(corrections.restarts):
            monitor.advance("Following the restarts back", done / len(corrections.restarts))
            restart_poses |= _restart_poses(restart, before, source, model, settings)
            before = restart.index
        return Guide(corrections, poses, restart_poses)


def _subject_poses(
    subject: Subject, source: Source, model: Model, settings: Settings, monitor: Monitor
) -> dict[int, Pose]:
    """Back to the source's start. The subject may leave and return."""
    tracker, poses = Tracker(model, detector=build_detector(model, settings.min_size)), {}
    tracker.follow_subject(subject.pose)
    for frame in backwards(source, subject.index):
        monitor.advance("Finding the chosen face", 1 - frame.index / (subject.index + 1))
        for held in tracker.follow(frame.image, -frame.timestamp):
            poses[frame.index] = held.attempt.fit.pose
    return poses


def _restart_poses(
    restart: Restart, before: int, source: Source, model: Model, settings: Settings
) -> dict[int, Pose]:
    frames = takewhile(lambda frame: frame.index > before, backwards(source, restart.index))
    if (own := next(frames, None)) is None or own.index != restart.index:
        return {}
    found = FrameFitter.of(model, settings.method, own.image).restarted(
        restart.pose, restart.points
    )
    earlier = follow_back(model, settings, found, chain([own], frames))
    return {index: attempt.fit.pose for index, attempt in earlier}
