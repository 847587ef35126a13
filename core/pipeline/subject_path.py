"""Where the object that the user chose was in every frame before the choice."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..detection.building import build_detector
from ..geometry.pose import Pose
from ..media.reverse import backwards
from ..media.sources import Source, SourceKind
from ..model.model import Model
from ..support.monitor import Monitor
from ..tracking.choice import Subject
from ..tracking.settings import Settings
from ..tracking.tracker import Tracker


@dataclass(frozen=True)
class SubjectPath:
    """The subject's pose by frame index. Up to the frame of the choice, it is nowhere else."""

    chosen_at: int
    poses: Mapping[int, Pose]

    def is_absent(self, index: int) -> bool:
        """Whether the subject is known not to be in a frame."""
        return index < self.chosen_at and index not in self.poses


def trace_back(
    source: Source, model: Model, settings: Settings, subject: Subject, monitor: Monitor
) -> SubjectPath:
    """Track the subject backwards to the source's start. A picture has no past."""
    poses = {subject.index: subject.pose}
    if source.kind != SourceKind.PICTURES:
        tracker = Tracker(model, detector=build_detector(model, settings.min_size))
        tracker.follow_subject(subject.pose)
        for frame in backwards(source, subject.index):
            monitor.advance("Finding the chosen face", 1 - frame.index / (subject.index + 1))
            if tracker.update(frame.image, -frame.timestamp) and tracker.attempt:
                poses[frame.index] = tracker.attempt.fit.pose
    return SubjectPath(subject.index, poses)
