"""Colours. The accents are Okabe and Ito's, which stay distinct to colour-blind eyes."""

from dataclasses import dataclass

SKY, ORANGE, GREEN, YELLOW = "#56b4e9", "#e69f00", "#009e73", "#f0e442"
BLUE, VERMILION, PINK = "#0072b2", "#d55e00", "#cc79a7"
WHITE = "#ffffff"
BACKDROP = "#0e1013"
"""Behind the model, in either theme."""
HALO = "#a0000000"
"""Drawn under every mark, so that it shows on any skin and any background."""
SERIES = (SKY, ORANGE, GREEN, PINK, VERMILION, BLUE)
FACES = (SKY, ORANGE, PINK, YELLOW, GREEN, VERMILION)


@dataclass(frozen=True)
class Theme:
    """The colours of the window and of plots."""

    window: str
    panel: str
    control: str
    border: str
    text: str
    muted: str
    accent: str
    on_accent: str
    stage: str
    """The colour behind pictures."""


DARK = Theme(
    "#16191e",
    "#1e232a",
    "#2a313a",
    "#39424e",
    "#e8ecf1",
    "#9aa6b4",
    "#56b4e9",
    "#0c1620",
    "#0e1013",
)
LIGHT = Theme(
    "#f1f3f6",
    "#ffffff",
    "#eceff3",
    "#cfd6de",
    "#1b222b",
    "#5a6675",
    "#0072b2",
    "#ffffff",
    "#dfe3e9",
)
