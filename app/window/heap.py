"""Keeping the window's memory near to what it uses. Only glibc needs to be told."""

import ctypes
import platform

from PySide6.QtCore import QObject, QTimer

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8
LARGE = 7 << 20
"""Bytes from which a block goes back to the system when it is freed. A 1080p frame is smaller."""
TRIM_MILLISECONDS = 1000


def keep_heap_small(owner: QObject) -> None:
    """glibc gives each new thread a heap, and keeps what is freed within one. Every source brings
    new threads, so memory would climb by some 200 MB over the first dozens of sources."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        for option, value in {
            M_ARENA_MAX: 1,
            M_MMAP_THRESHOLD: LARGE,
            M_TRIM_THRESHOLD: 8 * LARGE,
        }.items():
            libc.mallopt(option, value)
        timer = QTimer(owner, interval=TRIM_MILLISECONDS)
        timer.timeout.connect(lambda: libc.malloc_trim(0))
        timer.start()
