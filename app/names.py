"""What the window calls the methods."""

from ..core.fitting.methods import Method

METHOD_NAMES = {
    Method.AAM: "AAM",
    Method.ASM: "ASM",
    Method.AAM_CLASSIC: "Classic AAM",
    Method.ASM_CLASSIC: "Classic ASM",
}
