"""A model that is trained in seconds on the pictures finished so far, to propose the next ones."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..datasets.annotations import read_dataset
from ..datasets.dataset import Dataset
from ..datasets.scheme_file import find_scheme
from ..detection.building import build_detector
from ..detection.detector import Detection
from ..geometry.box import Box
from ..media.images import IMAGE_SUFFIXES, read_image
from ..model.model import Model
from ..support.arrays import Image, placed
from ..support.errors import FacefitError
from ..support.files import files_in
from ..support.monitor import Monitor
from ..tracking.attempt import Attempt, FrameFitter
from .loading import choose_scheme, load_samples
from .trainer import train_model

EFFORT = 0.3
MAX_PICTURES, MAX_PLACES, MAX_CANDIDATES = 60, 6, 40


@dataclass(frozen=True)
class Proposer:
    """A draft model, and where in their pictures the objects tend to lie."""

    model: Model
    places: tuple[Box, ...]
    """The boxes in which objects have been, in shares of a picture's width and height."""
    confidences: dict[Path, float] = field(default_factory=dict)
    """The draft model's confidence on some of the pictures that are not finished."""

    def fit(self, image: Image) -> Attempt:
        """The most confident fit, from the detector's starts and from the usual places."""
        model, (height, width) = self.model, image.shape[:2]
        boxes = (Box(x * width, y * height, w * width, h * height) for x, y, w, h in self.places)
        starts = [Detection(box, box.pose.after(model.box_start)) for box in boxes]
        starts += next(build_detector(model).search_still(image))[:MAX_PLACES]
        fitter = FrameFitter.of(model, "aam", image)
        return max(
            (fitter.converge(found.start) for found in starts), key=lambda tried: tried.confidence
        )


def train_proposer(folder: Path, monitor: Monitor) -> Proposer:
    """Learn from a folder's finished pictures, and try the result on some of the others."""
    dataset = read_dataset([folder])
    proposer = proposer_for(dataset, find_scheme([folder]), monitor)
    finished, confidences = dataset.files, {}
    waiting = [path for path in files_in(folder, IMAGE_SUFFIXES, deep=True) if path not in finished]
    for path in waiting[:: len(waiting) // MAX_CANDIDATES + 1]:
        monitor.advance("Choosing the next picture", 1.0)
        with suppress(FacefitError):
            confidences[path] = proposer.fit(read_image(path)).confidence
    return replace(proposer, confidences=confidences)


def proposer_for(dataset: Dataset, scheme_file: Path | None, monitor: Monitor) -> Proposer:
    """Learn from one or more annotations."""
    every = dataset.uniform(complete=False).annotations
    some = Dataset(every[:: len(every) // MAX_PICTURES + 1])
    loaded = load_samples(some)
    scheme = choose_scheme(some, loaded.samples, scheme_file, least=1)
    model = train_model(
        loaded.samples, scheme, effort=EFFORT, is_draft=True, progress=monitor.advance
    )
    usable, places = [item for item in some.annotations if item.image in loaded.pictures], []
    for item in usable[:: len(usable) // MAX_PLACES + 1]:
        image = read_image(item.image)
        places.append(Box.around(placed(item.points(image)) / image.shape[1::-1]))
    return Proposer(model, tuple(places))
