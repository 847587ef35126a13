"""What drove the step on show, for each of the four methods."""

from types import NoneType
from typing import Any

import cv2
import numpy as np
from PySide6.QtWidgets import QStackedWidget, QWidget

from ....core.fitting.features import CELL, GRID, N_CHANNELS
from ....core.fitting.trace import ExpertEvidence, FeatureEvidence, ProfileEvidence, TextureEvidence
from ....core.geometry.pose import Pose
from ....core.support.arrays import Array
from ...drawing.chart import Chart, Series
from ...drawing.colours import ORANGE, WHITE, YELLOW
from ...drawing.sketch import Sketch, blank, bounds_of
from ...drawing.steps import around
from ..canvas import Canvas
from ..charts import chart_view
from ..controls import STRETCH, check, column, holder, label, note, row
from ..textures import TextureViews
from .state import InspectorPanel, InspectorState

_PICK = "Click a landmark, or press [ and ], to see another."
_WORDS = {
    NoneType: (
        "The fit starts from the mean shape. Step forward to see what moves it. These colour "
        "textures only measure a fit; they never drive one."
    ),
    ProfileEvidence: (
        "Each landmark slides along its normal to where the grey-level profile is most like its "
        f"training. The shape model then constrains the result. {_PICK}"
    ),
    ExpertEvidence: (
        "Each expert proposes a move from its own patch, and a learned projection turns the "
        "moves into pose and shape. An expert that is sure points to one spot from everywhere. "
        f"{_PICK}"
    ),
    TextureEvidence: (
        "The difference δg between the picture and the model predicts a step: δp = R δg. It is "
        "taken if it lowers the error E = |δg|²; if not, half of it is tried."
    ),
    FeatureEvidence: (
        "The picture under the shape is warped to the mean shape. If the shape is right, that "
        "looks like the mean object. Where its edges lie elsewhere, they say which way to move."
    ),
}


class EvidencePanel(InspectorPanel):
    """One page for each kind of evidence."""

    def __init__(self, state: InspectorState) -> None:
        super().__init__(state)
        self._words, self._stack = note(), QStackedWidget()
        self._pages = {
            NoneType: _StartPage(state),
            ProfileEvidence: _ProfilePage(state),
            ExpertEvidence: _ExpertPage(state),
            TextureEvidence: _TexturePage(state),
            FeatureEvidence: _FeaturePage(state),
        }
        for page in self._pages.values():
            self._stack.addWidget(page)
        self.setLayout(column(self._words, (self._stack, 1)))

    def refresh(self) -> None:
        evidence = self.state.inspection.steps[self.state.index].evidence
        page = self._pages[type(evidence)]
        self._words.setText(_WORDS[type(evidence)])
        page.show_evidence(evidence)
        self._stack.setCurrentWidget(page)


class _Page(QWidget):
    def __init__(self, state: InspectorState) -> None:
        super().__init__()
        self.state = state
        self.build()

    def build(self) -> None:
        raise NotImplementedError

    def show_evidence(self, evidence: Any) -> None:
        raise NotImplementedError


def _captioned(caption: str, widget: QWidget) -> tuple[QWidget, int]:
    return holder(column(label(caption, "note"), (widget, 1), spacing=3)), 1


class _StartPage(_Page):
    def build(self) -> None:
        self._textures = TextureViews(self.state.session)
        self.setLayout(column((self._textures, 1), STRETCH))

    def show_evidence(self, evidence: None) -> None:
        self._textures.show_pictures(self.state.inspection.synthesis(0).pictures)


class _ProfilePage(_Page):
    def build(self) -> None:
        self._profile, self._costs = chart_view(self.state.session), chart_view(self.state.session)
        self.setLayout(column(self._profile, self._costs))

    def show_evidence(self, evidence: ProfileEvidence) -> None:
        point = self.state.picked or 0
        _, n_places, n_samples = evidence.profiles.shape
        places = np.arange(n_places) - n_places // 2
        samples = np.arange(n_samples) - n_samples // 2
        move = evidence.moves[point]
        found = Series("found", samples, evidence.profiles[point, move + n_places // 2], "steps")
        expected = Series("trained mean", samples, evidence.expected[point], "steps")
        self._profile.show_chart(
            Chart(f"Profile of landmark {point}", [found, expected], "Pixels along the normal")
        )
        costs = Series("cost", places, evidence.costs[point], "steps")
        self._costs.show_chart(
            Chart("Mahalanobis distance", [costs], "Move along the normal", cursor=float(move))
        )


class _ExpertPage(_Page):
    def build(self) -> None:
        session = self.state.session
        self._title = label()
        self._patch = Canvas(
            session,
            lambda sketch: sketch.picture(self._evidence.patches[self._region], smooth=False),
        )
        self._response = Canvas(session, self._paint_response)
        views = row(
            _captioned("Its patch", self._patch),
            _captioned("Its response from starts around the landmark", self._response),
        )
        self.setLayout(column(self._title, (views, 1)))

    def show_evidence(self, evidence: ExpertEvidence) -> None:
        picked, points = self.state.picked or 0, self.state.inspection.model.shape.mean
        region = int(np.linalg.norm(points[evidence.landmarks] - points[picked], axis=1).argmin())
        self._evidence, self._region = evidence, region
        own = evidence.landmarks[region] == picked
        self._title.setText(
            f"The expert of landmark {evidence.landmarks[region]}"
            + ("" if own else f" (landmark {picked} has none at this level)")
        )
        self._patch.set_home(bounds_of(evidence.patches[region]))
        self._response.set_home(around(evidence.outlines[region], -0.2))

    def _paint_response(self, sketch: Sketch) -> None:
        evidence, region, scene = self._evidence, self._region, self.state.inspection.scene
        probes, votes = evidence.probes[:, region], evidence.votes[:, region]
        sketch.picture(scene.picture, scene.picture_pose)
        sketch.lines(np.stack([probes, votes], 1), ORANGE, 1.0)
        sketch.dots(probes, WHITE, 1.8)
        sketch.dots(votes, ORANGE, 2.6)
        sketch.dots(evidence.origins[region], YELLOW, 7, hollow=True)


class _TexturePage(_Page):
    def build(self) -> None:
        self._textures = TextureViews(self.state.session, smooth=False)
        self._energy = chart_view(self.state.session)
        self.setLayout(column((self._textures, 1), (self._energy, 1)))

    def show_evidence(self, evidence: TextureEvidence) -> None:
        self._textures.show_pictures((evidence.sampled, evidence.modelled, evidence.difference))
        steps = self.state.inspection.steps
        level = steps[self.state.index].level
        tried = [
            (i, s.evidence.energy, s.accepted)
            for i, s in enumerate(steps)
            if s.level == level and isinstance(s.evidence, TextureEvidence)
        ]
        index, energy, accepted = np.array(tried).T
        series = [
            Series("accepted", index[accepted > 0], energy[accepted > 0], "steps"),
            Series("refused", index[accepted == 0], energy[accepted == 0], "dots"),
        ]
        self._energy.show_chart(
            Chart(f"The error E at level {level + 1}", series, "Step", cursor=self.state.index)
        )


class _FeaturePage(_Page):
    def build(self) -> None:
        session = self.state.session
        self._views = {
            "What it sees, in the mean shape": Canvas(session, self._paint_seen),
            "What it expects": Canvas(session, self._paint_expected),
            "What drives this step": Canvas(session, self._paint_drivers),
        }
        self._edges = check(
            "Show the edges it compares",
            "Draw each cell's strongest edge: the features themselves",
            lambda _: self.update(),
        )
        parts = [_captioned(caption, view) for caption, view in self._views.items()]
        words = note("The brighter a region glows, the more of this step's move comes from it.")
        legend = holder(column(STRETCH, words, self._edges, STRETCH)), 1
        self.setLayout(column((row(*parts[:2]), 1), (row(parts[2], legend), 1)))

    def show_evidence(self, evidence: FeatureEvidence) -> None:
        self._evidence = evidence
        for view in self._views.values():
            view.set_home(around(evidence.centres, 0.14))

    def _paint_seen(self, sketch: Sketch) -> None:
        sketch.picture(self._evidence.canvas)
        self._paint_cells(sketch, self._evidence.features)

    def _paint_expected(self, sketch: Sketch) -> None:
        evidence, texture = self._evidence, self.state.inspection.model.appearance.texture
        grey = cv2.cvtColor(texture.picture(texture.pca.mean), cv2.COLOR_BGRA2GRAY)
        pose = Pose.between(texture.mesh.vertices[evidence.landmarks], evidence.centres)
        sketch.picture(np.dstack([grey, grey, grey, texture.mesh.mask * np.uint8(255)]), pose)
        self._paint_cells(sketch, evidence.modelled)

    def _paint_drivers(self, sketch: Sketch) -> None:
        """Each region glows by its share of the step."""
        evidence = self._evidence
        rows, columns = np.indices(evidence.canvas.shape)
        x, y = evidence.centres.T[..., None, None]
        reach = max(evidence.canvas.shape) / 18
        glows = np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / (2 * reach**2))
        heat = np.tensordot(evidence.contributions.clip(0), glows, 1)
        glow = blank(heat.shape[1], heat.shape[0], ORANGE)
        glow[..., 3] = 220 * heat / (heat.max() + 1e-12)
        sketch.picture(evidence.canvas // 2)
        sketch.picture(glow)

    def _paint_cells(self, sketch: Sketch, cells: Array) -> None:
        """Each cell as a stroke along its strongest edge, as long as that edge is strong."""
        if not self._edges.isChecked():
            return
        evidence = self._evidence
        offsets = (np.arange(GRID) - (GRID - 1) / 2) * CELL
        places = evidence.centres[:, None, None] + np.stack(np.meshgrid(offsets, offsets), -1)
        angles = cells.argmax(-1) * 2 * np.pi / N_CHANNELS
        strengths = (cells.max(-1) / 0.25).clip(0, 1)
        strokes = (
            np.stack([-np.sin(angles), np.cos(angles)], -1) * (strengths * CELL / 2)[..., None]
        )
        shown = strengths > 0.35
        sketch.lines(
            np.stack([places - strokes, places + strokes], -2)[shown], YELLOW, 1, halo=False
        )
