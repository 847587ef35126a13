"""Annotated objects, and the reasons for which others are left out."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..media.images import read_image
from ..support.arrays import Image, Points
from .formats.record import Record
from .pairing import EDITS


@dataclass(frozen=True)
class Problem:
    """Why a record is left out, or looks wrong. `kind` groups problems in a summary."""

    where: str
    kind: str
    reason: str

    def __str__(self) -> str:
        return f"{self.where}: {self.reason}"


@dataclass(frozen=True, eq=False)
class Annotation:
    """One object in one picture."""

    file: Path
    image: Path
    record: Record
    ordinal: int = 1
    """Which of its picture's objects it is. It is given once, on reading, and names its edit."""

    @property
    def where(self) -> str:
        """The file and line. A JSON file may be all one line, so its picture is named instead."""
        is_json = self.file.suffix.lower() == ".json"
        return f"{self.file}:{self.image.name if is_json else self.record.line}"

    @property
    def is_edit(self) -> bool:
        """Whether the annotator wrote this. It then stands in for the original, which is kept."""
        return self.file.parent.name == EDITS

    def points(self, image: Image | None = None) -> Points:
        """The landmarks in pixels, NaN where hidden. Passing the picture may save decoding it."""
        if self.record.to_pixels is None:
            return self.record.points
        height, width = (read_image(self.image) if image is None else image).shape[:2]
        return self.record.to_pixels(self.record.points, width, height)


@dataclass
class Dataset:
    """The annotations that could be read, and why the others could not."""

    annotations: list[Annotation] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    sources: set[Path] = field(default_factory=set)
    """Every annotation file that was read, of use or not."""

    @property
    def files(self) -> set[Path]:
        """Every annotation file and picture."""
        return self.sources | {item.image for item in self.annotations}

    def split(self, pictures: Collection[Path]) -> tuple[Dataset, Dataset]:
        """The annotations of other pictures, and those of `pictures`."""
        rest = [item for item in self.annotations if item.image not in pictures]
        return Dataset(rest, self.problems), Dataset(
            [a for a in self.annotations if a.image in pictures]
        )

    def uniform(self, n_points: int | None = None, *, complete: bool = True) -> Dataset:
        """Only the records with `n_points` (by default the commonest number), and none hidden."""
        counts = Counter(len(item.record.points) for item in self.annotations)
        wanted = n_points or max(counts, key=counts.__getitem__, default=0)
        kept = Dataset([], list(self.problems))
        for item in self.annotations:
            count, hidden = len(item.record.points), np.isnan(item.record.points[:, 0]).sum()
            if count != wanted:
                reason = f"{count} points, where {wanted} are expected"
                kept.problems.append(Problem(item.where, "wrong number of points", reason))
            elif hidden == count or (hidden and complete):
                reason = f"{hidden} of its {count} points are hidden"
                kept.problems.append(Problem(item.where, "hidden points", reason))
            else:
                kept.annotations.append(item)
        return kept


def summarise(n_used: int, problems: Sequence[Problem]) -> str:
    """One line that says how many records were used, and why the others were not."""
    kinds = ", ".join(f"{kind}: {n}" for kind, n in Counter(p.kind for p in problems).most_common())
    return f"Used {n_used} of {n_used + len(problems)} annotations" + (
        f" ({kinds})" if kinds else ""
    )
