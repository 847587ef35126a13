"""The real window, timed from inside. It needs a display; `xvfb-run` will do.

`window.py SECONDS SOURCE...` plays the sources by turns with every overlay on, and prints JSON.
A single video plays on until its timeline is whole.
"""

import json
import os
import sys
import tempfile
import threading
import time
from itertools import cycle
from pathlib import Path

TURN_SECONDS = 20


def megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def redraw(window):
    began = time.perf_counter()
    window.live.review.progressed.emit()
    window.live._tick()
    window.repaint()
    return time.perf_counter() - began


def main(seconds, sources):
    from facefit.app.qt import start_qt

    application = start_qt(display=True)
    import numpy as np
    from PySide6.QtCore import QTimer

    from facefit.app.overlays import Overlay
    from facefit.app.window.launch import run_window
    from facefit.app.window.main_window import MainWindow

    marks, painted, memory, threads, stages = {}, {}, [], [], []
    turns = cycle(sources[1:] + sources[:1])
    methods = cycle(["asm", "aam-classic", "asm-classic", "aam"])

    def look():
        window = next(w for w in application.topLevelWidgets() if isinstance(w, MainWindow))
        now, result = time.time(), window.ready and window.live.player.result
        marks.setdefault("shown", now)
        if "tracking" not in marks and result and (result.faces or "no-face" in sources[0]):
            marks.update(tracking=now, turned=now, cpu=time.process_time())
            window.session.update(layers=tuple(map(str, Overlay)))
            timer.setInterval(250)
        elif "tracking" in marks:
            painted.update({entry[0]: entry for entry in window.live.video.painted})
            memory.append(megabytes())
            threads.append(threading.active_count())
            stages.extend([result.milliseconds.texture] if result else [])
            if len(sources) > 1 and now - marks["turned"] > TURN_SECONDS:
                marks["turned"] = now
                window.play(next(turns))
                window.session.update(method=next(methods))
            review = window.live.review
            if "timeline" not in marks and (review.is_whole or len(sources) > 1):
                marks["timeline"] = now
            if now - marks["tracking"] > seconds and "timeline" in marks:
                timer.stop()  # or it would come here again while the plots are built
                marks["cpu"] = (time.process_time() - marks["cpu"]) / (now - marks["tracking"])
                window.session.update(plots=True)
                application.processEvents()
                marks["redraw"] = np.median([redraw(window) for _ in range(9)])
                window.close()

    timer = QTimer(interval=10, timeout=look)
    timer.start()
    run_window(application, sources[0], None, None, None)
    times, paints, ages = np.array(list(painted.values())).T
    thirds = np.array_split(memory, 3)
    return {
        "shown": marks["shown"],
        "tracking": marks["tracking"],
        "fps": (len(times) - 1) / np.ptp(times),
        "synthesis (ms)": np.median(stages),
        "painting (ms)": 1000 * np.median(paints),
        "age when painted (ms)": 1000 * np.median(ages),
        "CPU (% of a core)": 100 * marks["cpu"],
        "timeline whole (s)": marks["timeline"] - marks["tracking"],
        "redraw with plots (ms)": 1000 * marks["redraw"],
        "peak MB, by thirds": " ".join(f"{part.max():.0f}" for part in thirds),
        "threads, most": max(threads),
        "threads after closing": threading.active_count(),
    }


if __name__ == "__main__":
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["FACEFIT_SETTINGS"] = str(Path(folder, "settings.json"))
        print(json.dumps(main(float(sys.argv[1]), sys.argv[2:])))
