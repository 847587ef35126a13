"""Following one object back in time, for as long as it is plainly the same one."""

from collections.abc import Iterable, Iterator

from ..geometry.box import Box
from ..geometry.intrinsics import Intrinsics
from ..geometry.pyramid import to_grey
from ..model.model import Model
from ..support.frame import Frame
from .attempt import START_CONFIDENCE, Attempt, FrameFitter
from .cuts import CutWatch
from .settings import Settings
from .track import DIP_REACH, Track

MAX_SECONDS = 20.0


def follow_back(
    model: Model, settings: Settings, found: Attempt, frames: Iterable[Frame]
) -> Iterator[tuple[int, Attempt]]:
    """Each earlier frame's index and fit. `frames` go back from the one in which it was `found`.

    It ends at a loss, a jump or a cut. Doubtful fits count only if a sure one lies beyond them.
    """
    cuts, track, doubtful = CutWatch(), None, []
    for frame in frames:
        grey, now = to_grey(frame.image), -frame.timestamp
        if cuts.is_cut(grey):
            return
        if track is None:
            track, end = Track(0, found, Box.around(found.fit.points), now), now + MAX_SECONDS
            continue
        camera = Intrinsics(grey.shape[1], grey.shape[0], settings.field_of_view)
        held = now <= end and track.follow(
            FrameFitter.of(model, settings.method, grey), now, camera
        )
        if not held or track.state.surprise(track.attempt.fit.pose, now) > 2 * DIP_REACH:
            return
        track.accept(track.attempt, now)
        doubtful.append((frame.index, track.attempt))
        if track.attempt.confidence >= START_CONFIDENCE:
            yield from doubtful
            doubtful = []
