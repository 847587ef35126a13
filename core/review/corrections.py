"""What the user has said about one video. Frames go by their index, from 0."""

from dataclasses import dataclass, replace
from typing import Self

from ..tracking.choice import Restart, Subject


@dataclass(frozen=True)
class Corrections:
    """Each change gives a new value."""

    subject: Subject | None = None
    """Is followed through the whole source, and never gives way to another object."""
    restarts: tuple[Restart, ...] = ()
    """In the order of their frames."""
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

    def restart_at(self, index: int) -> Restart | None:
        """The restart in a frame."""
        return next((restart for restart in self.restarts if restart.index == index), None)

    def restarted(self, restart: Restart) -> Self:
        """With a restart, in place of any other in its frame."""
        others = (other for other in self.restarts if other.index != restart.index)
        return replace(self, restarts=tuple(sorted([*others, restart], key=lambda r: r.index)))

    def excluding(self, first: int, last: int) -> Self:
        """With a stretch left out. Those that it touches become one with it."""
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
