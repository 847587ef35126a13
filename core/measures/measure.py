"""What a measure declares, so that tables, JSON, plots and overlays need name none."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from numpy.typing import ArrayLike

from ..geometry.intrinsics import Intrinsics
from ..geometry.pose import Pose
from ..geometry.pyramid import Pyramid
from ..model.model import Model
from ..support.arrays import Array, Image, Points, read_only


class Observation(NamedTuple):
    """One object in one frame. `points` are smoothed, and `timestamp` is in seconds."""

    image: Image
    points: Points
    timestamp: float
    camera: Intrinsics
    pose: Pose
    """The fit's pose. Its scale is the object's size in pixels, which a turn hardly changes."""
    hidden: Array | None
    """`(n_points, 2)` logits: that each landmark is covered, and that it is turned away."""
    pyramid: Pyramid | None = None
    """The grey pixels around the object."""
    is_neutral: bool = False
    """Whether the user takes this frame as the object at rest."""
    corrected: bool = False
    """Whether the user restarted the track in this frame."""
    earlier: dict[str, Any] = {}  # noqa: RUF012
    """What `update` gave for each measure that is listed before. `Readings.taken` fills it."""


class Column(NamedTuple):
    """A column of a table."""

    name: str
    unit: str
    decimals: int


class Plot(NamedTuple):
    """A plot against time. Measures that name the same one share it."""

    title: str
    y_range: tuple[float, float]


FIT = Plot("Fit", (0.0, 1.0))
"""The plot of the fit's confidence, on which other measures of its quality go too."""


class Measure[Value](ABC):
    """One quantity. Each track has an instance of its own, which may remember earlier frames.

    Its value is immutable, and appears as `face.<name>` and under `name` in JSON. `None` means
    that it cannot be measured in this frame; the methods that take a value never get that.
    """

    name: ClassVar[str]
    plot: ClassVar[Plot | None] = None
    in_file: ClassVar[bool] = True
    """Whether its columns go into a CSV file. If not, they are kept only for playback."""

    def __init__(self, model: Model) -> None:
        self.model = model

    @classmethod
    def supports(cls, model: Model) -> bool:
        """Whether a model's landmarks show this."""
        return True

    @abstractmethod
    def update(self, seen: Observation) -> Value | Callable[[], Value | None] | None:
        """The value in the next frame, or a function that works it out if it is ever read.

        Such a function must not hold `seen`, whose image the caller may reuse. It is `Lazy` if
        other measures call it too.
        """

    def columns(self) -> Sequence[Column]:
        """The columns that this measure has in a table."""
        return ()

    def cells(self, value: Value) -> ArrayLike:
        """A number for each of `columns`."""
        return ()

    def from_cells(self, cells: Array) -> Value | None:
        """The inverse of `cells`, by which a video that has been tracked is played back."""
        return None

    def json(self, value: Value) -> Any:
        """The value as JSON's own types, or `None` to leave it out."""
        return None

    def curves(self, value: Value) -> Mapping[str, float]:
        """What goes on `plot`, by the name in its legend."""
        return {}

    def caption(self, value: Value) -> str:
        """A few words to show above the object."""
        return ""

    def lines(self, value: Value, points: Points) -> Sequence[Array]:
        """Segments to draw on the frame, each `(2, 2)` pixels and in a colour of its own."""
        return ()

    def bars(self, value: Value) -> Mapping[str, float]:
        """Amounts from 0 to 1, by name, to show as bars and to move an avatar by."""
        return {}


class FaceMeasure[Value](Measure[Value]):
    """A measure of 68-point faces."""

    @classmethod
    def supports(cls, model: Model) -> bool:
        return model.is_face68


class Scalar(Measure[float]):
    """A measure that is one number, in one column of its name."""

    unit: ClassVar[str]
    label: ClassVar[str]
    """What the window calls it."""
    decimals: ClassVar[int] = 4

    def columns(self) -> Sequence[Column]:
        return [Column(self.name, self.unit, self.decimals)]

    def cells(self, value: float) -> ArrayLike:
        return value

    def from_cells(self, cells: Array) -> float:
        return float(cells[0])

    def json(self, value: float) -> Any:
        return round(value, self.decimals)

    def curves(self, value: float) -> Mapping[str, float]:
        return {self.label: value}

    def caption(self, value: float) -> str:
        return f"{self.label} {value:.2f}"


class ArrayMeasure(Measure[Array]):
    """A measure that is a vector, or a list of points. A table has every x, then every y."""

    prefixes: ClassVar[Sequence[str]]
    """What the columns' names begin with: one prefix for a vector, or one for each axis."""
    unit: ClassVar[str]
    decimals: ClassVar[int]

    @property
    def length(self) -> int:
        """The length of the array."""
        return self.model.shape.n_points

    def columns(self) -> Sequence[Column]:
        names = (f"{prefix}_{i}" for prefix in self.prefixes for i in range(self.length))
        return [Column(name, self.unit, self.decimals) for name in names]

    def cells(self, value: Array) -> ArrayLike:
        return value.T.ravel()

    def from_cells(self, cells: Array) -> Array:
        return read_only(cells.reshape(len(self.prefixes), -1).T.squeeze().copy())

    def json(self, value: Array) -> Any:
        return value.round(self.decimals).tolist()


class Readings(Mapping[str, Any]):
    """The values of one object's measures in one frame, by name. Any thread may read them."""

    __slots__ = ("_values",)

    def __init__(self, values: dict[str, Any]) -> None:
        """`values` are what each measure's `update` gave."""
        self._values = values

    @classmethod
    def taken(cls, measures: Sequence[Measure[Any]], seen: Observation) -> Readings:
        """Update each measure in turn. `seen.earlier` must be a new dictionary."""
        for measure in measures:
            seen.earlier[measure.name] = measure.update(seen)
        return cls(seen.earlier)

    def __getitem__(self, name: str) -> Any:
        value = self._values[name]
        if callable(value):
            value = self._values[name] = value()
        return value

    def __reduce__(self) -> tuple[Any, ...]:
        return Readings, (dict(self),)

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def of(self, measures: Sequence[Measure[Any]]) -> list[tuple[Measure[Any], Any]]:
        """Each of `measures` that has a value in this frame, with that value."""
        return [(m, value) for m in measures if (value := self.get(m.name)) is not None]
