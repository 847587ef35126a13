"""Which pictures belong together, such as those of one person, and are held out together."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

from ..support.files import natural_order

LARGEST_SHARE = 0.7
"""A way of grouping counts only if the largest group, and the number of groups, are at most this
share of the pictures."""
BLOCK, MIN_BLOCKS = 8, 5
"""Where nothing tells the groups, they are blocks of at most about that many pictures."""
GAP = 5
"""A jump in the pictures' numbers begins a group if it is this many times the usual step."""


class Groups(NamedTuple):
    """Every picture, each in one group."""

    way: str
    """How they were told apart, to follow the word "by"."""
    members: dict[str, list[Path]]
    """The pictures of each group, by the group's name, in natural order."""
    are_told: bool = True
    """Whether the names or folders tell them. If not, they are only blocks of neighbours."""

    def held_out(self, share: float) -> list[str]:
        """Groups, spread evenly, that hold about this share of the pictures. One is always left."""
        names = list(self.members)
        count = min(max(round(share * len(names)), 1), len(names) - 1)
        return [names[(k + 1) * len(names) // count - 1] for k in range(count)]

    def folds(self, count: int) -> list[list[str]]:
        """The groups, dealt out into at most `count` parts of neighbouring ones."""
        names = list(self.members)
        parts = (
            names[k * len(names) // count : (k + 1) * len(names) // count] for k in range(count)
        )
        return [part for part in parts if part]

    def pictures(self, names: Sequence[str]) -> set[Path]:
        """The pictures of the groups with these names."""
        return {picture for name in names for picture in self.members[name]}


def groups_of(pictures: Sequence[Path], largest_share: float = LARGEST_SHARE) -> Groups:
    """Group pictures by folder, else by the start of the name, else by number, else in blocks."""
    pictures = sorted(set(pictures), key=natural_order)
    ways: dict[str, Callable[[Sequence[Path]], Iterator[str]]] = {
        "folder": _folders,
        "the start of their names": _beginnings,
        "runs of numbers": _runs,
    }
    for way, names_of in ways.items():
        members = _members(pictures, names_of(pictures))
        largest = max(map(len, members.values()), default=0)
        if len(members) > 1 and max(len(members), largest) <= largest_share * len(pictures):
            return Groups(way, members)
    n_blocks = max(len(pictures) // BLOCK, MIN_BLOCKS)
    blocks = (str(k * n_blocks // len(pictures) + 1) for k in range(len(pictures)))
    return Groups("blocks of neighbouring pictures", _members(pictures, blocks), are_told=False)


def _members(pictures: Sequence[Path], names: Iterator[str]) -> dict[str, list[Path]]:
    members = defaultdict(list)
    for picture, name in zip(pictures, names, strict=False):
        members[name].append(picture)
    return dict(members)


def _folders(pictures: Sequence[Path]) -> Iterator[str]:
    folders = {picture.parent for picture in pictures}
    are_distinct = len({folder.name for folder in folders}) == len(folders)
    return (p.parent.name if are_distinct else str(p.parent) for p in pictures)


def _beginnings(pictures: Sequence[Path]) -> Iterator[str]:
    """`anna` of `anna_3` and `anna3`, `07` of `07_02`, and `clip-2` of `clip-2-frame000031`."""
    for stem in (picture.stem for picture in pictures):
        found = re.match(
            r".+(?=-frame\d)|[^\W_]+(?:[-_. ]\d+(?=[-_. ]))?(?=[-_. ])|[^\W\d_]+|", stem
        )
        yield found[0] if found else ""


def _runs(pictures: Sequence[Path]) -> Iterator[str]:
    """The name of the first picture after each jump. There is none unless all have numbers."""
    found = [re.findall(r"\d{1,18}", picture.stem) for picture in pictures]
    if len(found) > 2 and all(found):
        steps = [abs(int(after[-1]) - int(before[-1])) for before, after in pairwise(found)]
        limit = GAP * max(sorted(steps)[len(steps) // 2], 1)
        begins = (k * (step >= limit) for k, step in enumerate([0, *steps]))
        yield from (pictures[first].stem for first in accumulate(begins, max))
