"""The window's light and dark looks."""

from dataclasses import asdict
from importlib import resources
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPalette
from PySide6.QtWidgets import QWidget

from ..drawing.colours import DARK, LIGHT, Theme

_ROLE = QPalette.ColorRole


def theme_for(choice: str) -> Theme:
    """The theme for `light`, `dark` or `system`."""
    if choice == "system":
        return LIGHT if QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Light else DARK
    return LIGHT if choice == "light" else DARK


def apply_theme(window: QWidget, theme: Theme) -> None:
    """Style a window and everything in it."""
    palette = QPalette(QColor(theme.control), QColor(theme.window))
    roles = {
        theme.text: (_ROLE.WindowText, _ROLE.Text, _ROLE.ButtonText),
        theme.panel: (_ROLE.Base, _ROLE.AlternateBase),
        theme.accent: (_ROLE.Highlight, _ROLE.Accent, _ROLE.Link),
        theme.on_accent: (_ROLE.HighlightedText,),
    }
    for colour, its_roles in roles.items():
        for role in its_roles:
            palette.setColor(role, QColor(colour))
    QGuiApplication.setPalette(palette)
    assets = resources.files("facefit.assets")
    sheet = Template((assets / "style.qss").read_text("utf-8"))
    window.setStyleSheet(sheet.substitute(asdict(theme), assets=str(assets).replace("\\", "/")))
    window.setWindowIcon(QIcon(str(assets / "icon.svg")))
