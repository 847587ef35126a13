import subprocess
import sys

import dlib
import pytest

from facefit.core import FacefitError, HogDetector
from facefit.core.detection.hog import Filters, frontal_filter
from facefit.core.media.demo import Demo

SCRIPT = """
import os, threading, numpy
from facefit.core import HogDetector

def megabytes():
    return int(open("/proc/self/statm").read().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6

def scan(count):
    for _ in range(count):
        thread = threading.Thread(target=HogDetector(min_size=1).detect, args=[frame])
        thread.start()
        thread.join()

frame = numpy.zeros((100, 100), numpy.uint8)
scan(20)
before = megabytes()
scan(300)
print(megabytes() - before)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_new_detectors_on_new_threads_leak_nothing():
    assert float(subprocess.check_output([sys.executable, "-c", SCRIPT])) < 5


def test_damaged_weights_are_refused(kite_model):
    with pytest.raises(FacefitError, match="damaged"):
        HogDetector(kite_model.detector[:500]).detect(
            kite_model.detector[:10_000].reshape(100, 100)
        )


def test_the_frontal_filter_scores_a_face_as_dlibs_whole_detector_does(model):
    frame = Demo(model).read().image
    boxes, scores, filters = dlib.get_frontal_face_detector().run(frame)
    (found,) = Filters([frontal_filter()]).scan(frame, 1.0, 0.0)
    assert list(filters) == [0]
    assert (found.box.x, found.box.width, found.score) == (
        boxes[0].left(),
        boxes[0].width(),
        scores[0],
    )
