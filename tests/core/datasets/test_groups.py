from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from facefit.core.datasets.groups import groups_of
from facefit.core.training.hold_out import HoldOut


@pytest.mark.parametrize(
    ("names", "way", "sizes"),
    [
        ("a/1 a/2 b/1 b/2 b/3", "folder", [2, 3]),
        ("01_01 01_02 02_01 02_02", "start", [2, 2]),
        ("anna1 anna2 Bo1 Bo2 Bo3", "start", [2, 3]),
        ("fly-7-left fly-7-right fly-8-left fly-8-right", "start", [2, 2]),
        ("a-b-frame000001 a-b-frame000900 a-c-frame000004 a-c-frame000005", "start", [2, 2]),
        ("0000 0001 0002 0020 0021 0022 0040 0041", "runs", [3, 3, 2]),
        ("IMG_10 IMG_11 IMG_12 IMG_70 IMG_71", "runs", [3, 2]),
        (" ".join(f"kite{k}" for k in range(10)), "blocks", [2] * 5),
        ("red green blue", "blocks", [1] * 3),
    ],
)
def test_groups_as_people_name_their_pictures(names, way, sizes):
    groups = groups_of([Path(f"{name}.jpg") for name in names.split()])
    assert way in groups.way and [len(group) for group in groups.members.values()] == sizes


@given(st.lists(st.integers(3, 12), min_size=3, max_size=9), st.sampled_from([None, 0.2, 0.3]))
def test_nobody_is_on_both_sides_of_a_split(sizes, share):
    pictures = [Path(f"{person}_{k}.jpg") for person, size in enumerate(sizes) for k in range(size)]
    plan = HoldOut.plan(pictures, share)
    for held in filter(None, [plan.spared, *plan.folds]):
        inside, outside = ({p.stem[0] for p in some} for some in (held, set(pictures) - held))
        assert inside and outside and not inside & outside
    assert "start of their names" in plan.words
    assert share or sum(map(len, plan.folds)) == len(pictures)


def test_a_large_set_spares_a_few_pictures_and_trains_once():
    plan = HoldOut.plan([Path(f"{k}.jpg") for k in range(20_000)], None)
    assert not plan.folds and len(plan.spared) == 400 and "No groups could be told" in plan.words
    two_people = [Path(f"{'ab'[k % 2]}/{k}.jpg") for k in range(2000)]
    assert not HoldOut.plan(two_people, None).spared and not HoldOut.plan(two_people, 0).folds
