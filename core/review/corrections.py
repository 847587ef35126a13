"""What the user has said about one video. Frames go by their index, from 0."""

from dataclasses import dataclass, replace
from typing import Self

from ..tracking.attempt import same_place
from ..tracking.guidance import Restart, Subject
from ..tracking.track import SUBJECT_ID


@dataclass(frozen=True)
class Corrections:
    """Everything that the user has said about one video. Each change gives a new value."""

    subject: Subject | None = None
    """The object that is followed through the whole video, and never gives way to another."""
    restarts: tuple[Restart, ...] = ()
    """Where the user put faces, in the order of their frames."""
    exclusions: tuple[tuple[int, int], ...] = ()
    """The first and last frame of each stretch that is left out, in order and apart."""
    neutral: int | None = None
    """From this frame on, expressions are measured against the face in it."""

    def __bool__(self) -> bool:
        return self != Corrections()

    def __str__(self) -> str:
        counts = {"restart": len(self.restarts), "excluded part": len(self.exclusions)}
        parts = ["a subject"] * bool(self.subject) + ["a neutral face"] * (self.neutral is not None)
        return ", ".join(parts + [f"{n} {name}{'s' * (n > 1)}" for name, n in counts.items() if n])

    def excludes(self, index: int) -> bool:
        """Whether a frame is left out."""
        return any(first <= index <= last for first, last in self.exclusions)

    def restarts_at(self, index: int) -> tuple[Restart, ...]:
        """The restarts in a frame."""
        return tuple(restart for restart in self.restarts if restart.index == index)

    def restarted(self, restart: Restart) -> Self:
        """With a restart, in place of any in its frame that is for the same face."""

        def is_replaced(other: Restart) -> bool:
            is_named = restart.face is not None and other.face == restart.face
            is_same_face = is_named or same_place(other.pose, restart.pose)
            return other.index == restart.index and is_same_face

        others = (other for other in self.restarts if not is_replaced(other))
        return replace(self, restarts=tuple(sorted([*others, restart], key=lambda r: r.index)))

    def following(self, subject: Subject, face: int | None = None) -> Self:
        """With another subject, who had the id `face` if they were tracked.

        The subject's id is 0, so those who were numbered before them move up by one.
        """

        def renumbered(old: int | None) -> int | None:
            if old is None or (face is not None and old > face):
                return old
            return SUBJECT_ID if old == face else old + 1

        restarts = tuple(replace(r, face=renumbered(r.face)) for r in self.restarts)
        return replace(self, subject=subject, restarts=restarts)

    def excluding(self, first: int, last: int) -> Self:
        """With a stretch left out. Stretches that touch it are merged with it."""
        touched = [(a, b) for a, b in self.exclusions if a <= last + 1 and b >= first - 1]
        firsts, lasts = zip((first, last), *touched, strict=True)
        kept = {*self.exclusions} - {*touched} | {(min(firsts), max(lasts))}
        return replace(self, exclusions=tuple(sorted(kept)))

    def cleared(self, first: int, last: int) -> Self:
        """Without anything that was said about a stretch."""

        def outside(index: int) -> bool:
            return not first <= index <= last

        parts = (
            part
            for a, b in self.exclusions
            for part in ((a, min(b, first - 1)), (max(a, last + 1), b))
        )
        return type(self)(
            self.subject if self.subject and outside(self.subject.index) else None,
            tuple(restart for restart in self.restarts if outside(restart.index)),
            tuple((a, b) for a, b in parts if a <= b),
            self.neutral if self.neutral is not None and outside(self.neutral) else None,
        )


NO_CORRECTIONS = Corrections()
