"""A folder of pictures being annotated. Every change is saved at once, beside the originals."""

import math
import time
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from ....core.datasets.annotations import NoAnnotations, read_dataset
from ....core.datasets.dataset import Annotation, Dataset, Problem
from ....core.datasets.edits import add_picture, edit_path
from ....core.datasets.formats import pts
from ....core.datasets.formats.record import Record
from ....core.datasets.scheme_file import find_scheme, scheme_of, write_scheme
from ....core.media.images import IMAGE_SUFFIXES
from ....core.model.scheme import Scheme
from ....core.support.arrays import Image, Points
from ....core.support.errors import require
from ....core.support.files import files_in, natural_order, write_text
from ....core.support.limits import MAX_POINTS

DRAFT, WITHDRAWN = ".draft", ".withdrawn"


@dataclass(frozen=True, eq=False)
class Marks:
    """One state of an object's points. Until it is `finished`, training does not see it."""

    points: Points = field(default_factory=lambda: np.empty((0, 2)))
    pinned: frozenset[int] = frozenset()
    finished: bool = False
    hidden: frozenset[int] = frozenset()
    """Points that cannot be seen. They have a place on screen, but none is saved."""

    @classmethod
    def given(cls, points: Points) -> Marks:
        """Points that a person placed, so that none moves with another. A NaN one is hidden."""
        unplaced = np.isnan(points[:, 0])
        hidden = frozenset(np.flatnonzero(unplaced).tolist())
        if hidden:
            points = np.where(
                unplaced[:, None], np.nansum(points, 0) / max((~unplaced).sum(), 1), points
            )
        return cls(points, frozenset(range(len(points))) - hidden, True, hidden)

    @property
    def labelled(self) -> Points:
        """The points, with NaN for the hidden ones."""
        points = self.points.copy()
        points[sorted(self.hidden)] = np.nan
        return points


@dataclass(eq=False)
class Page:
    """One object in one picture, with its undo history."""

    image: Path
    ordinal: int = 1
    original: Annotation | None = None
    states: list[Marks] = field(default_factory=list)
    position: int = 0

    @property
    def marks(self) -> Marks:
        """The current state. The page must have been opened."""
        return self.states[self.position]

    @property
    def finished(self) -> bool:
        """Whether training would use it."""
        return self.marks.finished if self.states else self.original is not None

    @property
    def n_points(self) -> int:
        """How many points its finished or original shape has, or 0."""
        if self.states and self.marks.finished:
            return len(self.marks.points)
        return len(self.original.record.points) if self.original else 0

    @property
    def title(self) -> str:
        """A line for the list."""
        return f"{'✓' if self.finished else '·'}  {self.image.name}" + (
            f" ({self.ordinal})" if self.ordinal > 1 else ""
        )

    def open(self, image: Image) -> None:
        """Load the saved state, the first time."""
        if self.states:
            return
        draft = edit_path(self.image, self.ordinal).with_suffix(DRAFT)
        record = next(pts.read(draft)) if draft.is_file() else None
        marks = Marks() if self.original is None else Marks.given(self.original.points(image))
        if isinstance(record, Record):
            points = record.points.copy()
            if len(points) == len(marks.points):  # 0.1.0 left hidden points in the middle
                unmoved = [k for k in marks.hidden if math.dist(points[k], marks.points[k]) < 0.01]
                points[unmoved] = np.nan
            marks = replace(Marks.given(points), finished=False)
        self.states = [marks]

    def change(self, marks: Marks) -> None:
        """Make a change that can be undone."""
        self.states[self.position + 1 :] = [marks]
        self.travel(1)

    def travel(self, steps: int) -> None:
        """Undo (-1) or redo (1), if there is anything to."""
        if not 0 <= self.position + steps < len(self.states):
            return
        self.position += steps
        path, marks = edit_path(self.image, self.ordinal), self.marks
        write_text(path if marks.finished else path.with_suffix(DRAFT), pts.dumps(marks.labelled))
        if marks.finished:
            path.with_suffix(DRAFT).unlink(missing_ok=True)
        elif path.exists():  # training must not see it now, but a slip must not destroy it
            path.replace(path.with_suffix(WITHDRAWN))


@dataclass
class Document:
    """The pages of a folder, in order."""

    folder: Path
    pages: list[Page]
    problems: list[Problem]
    scheme: Scheme | None = None
    """`None` until a shape is finished. `find_scheme` brings the scheme up to date."""

    @classmethod
    def read(cls, folder: Path) -> Document:
        """List a folder's pictures and annotations. Any thread may call this."""
        require(folder.is_dir(), f"{folder}: no such folder")
        try:
            dataset = read_dataset([folder])
        except NoAnnotations:  # which is where this work starts
            dataset = Dataset()
        placed = (item for item in dataset.annotations if not np.isnan(item.record.points).all())
        pages = {(a.image.resolve(), a.ordinal): Page(a.image, a.ordinal, a) for a in placed}
        for image in files_in(folder, IMAGE_SUFFIXES, deep=True):
            pages.setdefault((image.resolve(), 1), Page(image))
        ordered = sorted(pages, key=lambda key: (natural_order(key[0]), key[1]))
        return cls(
            folder, [pages[key] for key in ordered], dataset.uniform(complete=False).problems
        )

    def finished_shapes(self) -> list[Points]:
        """The finished shapes that are known without decoding a picture."""
        shapes, n_points = [], self.n_points
        for page in self.pages:
            if page.states and page.marks.finished:
                shapes.append(page.marks.labelled)
            elif not page.states and page.original and not page.original.record.to_pixels:
                shapes.append(page.original.points())
        return [shape for shape in shapes if len(shape) == n_points and not np.isnan(shape).any()]

    @property
    def n_points(self) -> int | None:
        """How many points most shapes have in this folder, once one is finished."""
        counts = Counter(filter(None, (page.n_points for page in self.pages)))
        return max(counts, key=counts.__getitem__, default=None)

    def find_scheme(self, known: Scheme) -> None:
        """Take the folder's scheme file, else a `known` scheme of as many points, else a guess."""
        if (n_points := self.n_points) is None:
            self.scheme = None
        elif self.scheme is None or self.scheme.n_points != n_points:
            self.scheme = Scheme(min(max(n_points, 3), MAX_POINTS))
            file = find_scheme([self.folder])
            records = [page.original.record for page in self.pages if page.original]
            records += [Record(1, "", shape) for shape in self.finished_shapes()]
            records = [record for record in records if len(record.points) == n_points]
            if known.n_points == n_points and file is None:
                self.scheme = known
            elif records:
                self.scheme = scheme_of(records, None, file)

    def change_scheme(self, **changes: Any) -> None:
        """Change the scheme, and save it."""
        if self.scheme is not None:
            self.scheme = replace(self.scheme, **changes)
            write_scheme(self.folder, self.scheme)

    def add_picture(self, image: Image) -> Page:
        """Save a frame into the folder, under a new name."""
        path = add_picture(self.folder, f"frame-{time.strftime('%Y%m%d-%H%M%S')}", image)
        self.pages.append(Page(path))
        return self.pages[-1]
