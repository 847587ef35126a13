"""The overlays that can be shown. This module imports nothing heavy, so help text can use it."""

from enum import StrEnum


class Overlay(StrEnum):
    """Something drawn over a tracked frame."""

    LANDMARKS = "landmarks"
    CONTOURS = "contours"
    MESH = "mesh"
    BOX = "box"
    TEXTURE = "texture"
    MEASURES = "measures"
    HEAD = "head"
    GAZE = "gaze"


DEFAULT_OVERLAYS = (Overlay.LANDMARKS, Overlay.CONTOURS, Overlay.MESH, Overlay.TEXTURE)
DEFAULT_OPACITY = 0.6


class View(StrEnum):
    """How the window sets the model beside the picture."""

    OVERLAY = "overlay"
    BESIDE = "beside"
    WIPE = "wipe"
    MODEL = "model"
