"""Following one object back in time, for as long as it is plainly the same one."""

from collections.abc import Iterable, Iterator

from ..geometry.intrinsics import Intrinsics
from ..geometry.pyramid import to_grey
from ..model.model import Model
from ..support.frame import Frame
from .attempt import Attempt, FrameFitter
from .cuts import CutWatch
from .face import Face
from .settings import Settings
from .states import SURE
from .track import DOUBT_REACH, Track

MAX_SECONDS = 20.0


def follow_back(
    model: Model, settings: Settings, track: Track, frames: Iterable[Frame]
) -> Iterator[tuple[int, Face, Attempt]]:
    """Yield each earlier frame's index, face and fit. `track` itself is left as it is.

    `frames` go back in time, from the frame that `track` is in. Following ends at a loss, a jump
    or a cut. Unsure fits are yielded only if a sure one lies beyond them.
    """
    cuts, track, unsure = CutWatch(), track.reversed(), []
    began = track.seen_at
    for number, frame in enumerate(frames):
        grey, now = to_grey(frame.image), began + abs(began - frame.timestamp)
        if cuts.is_cut(grey) or now - began > MAX_SECONDS:
            return
        if number == 0:
            continue
        camera = Intrinsics(grey.shape[1], grey.shape[0], settings.field_of_view)
        is_found = track.follow(FrameFitter.of(model, settings.method, grey), now, camera)
        if not is_found or track.surprise(track.attempt.fit.pose, now) > 2 * DOUBT_REACH:
            return
        track.accept(track.attempt, now)
        unsure.append((frame.index, track.report(frame.image, now, settings), track.attempt))
        if track.attempt.confidence >= SURE:
            yield from unsure
            unsure = []
