"""The 68 facial landmarks of iBUG 300-W. Left and right are the person's own."""

from .scheme import Scheme

RIGHT_EYE = tuple(range(36, 42))
LEFT_EYE = tuple(range(42, 48))
"""Each eye runs clockwise on screen: a corner, two upper points, a corner, two lower points."""
INNER_LIPS = tuple(range(60, 68))
EYE_CORNERS = (36, 45)
NOSE_BRIDGE = tuple(range(27, 31))
NOSE_TIP = 30
JAW = (*range(8), *range(9, 17))
"""Without the chin. These slide along the outline as the head turns."""

_OUTER_LIPS = tuple(range(48, 60))
_LINES = (range(17), range(17, 22), range(22, 27), NOSE_BRIDGE, range(31, 36))
_LOOPS = (RIGHT_EYE, LEFT_EYE, _OUTER_LIPS, INNER_LIPS)
# Within each of these spans, the first point mirrors the last, the second the last but one...
_SPANS = ((0, 16, 8), (17, 26, 5), (31, 35, 2), (36, 45, 4), (40, 47, 2), (48, 54, 3), (55, 59, 2))
_INNER_LIP_PAIRS = ((60, 64), (61, 63), (65, 67))

FACE68 = Scheme(
    n_points=68,
    name="ibug-68",
    face=True,
    contours=(*(tuple(line) for line in _LINES), *((*loop, loop[0]) for loop in _LOOPS)),
    mirror_pairs=(
        *((first + i, last - i) for first, last, count in _SPANS for i in range(count)),
        *_INNER_LIP_PAIRS,
    ),
    normalisers=EYE_CORNERS,
    lids=((37, 41), (38, 40), (43, 47), (44, 46)),
)


def is_face68(scheme: Scheme) -> bool:
    """Whether a scheme has these landmarks, however its file names, joins or detects them."""
    return scheme.n_points == FACE68.n_points and scheme.lids == FACE68.lids
