"""The architecture page's recipes, followed to the letter in a copy of the source."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parent.parent
IN_THE_WINDOW = """
from facefit.app.qt import start_qt
application = start_qt(display=False)
from facefit.app.drawing.overlay import annotated
from facefit.app.drawing.sketch import Sketch
from facefit.app.window.live.plots import Plots
from facefit.app.window.preferences import Preferences
from facefit.app.window.session import Session
from facefit.core import load_model
from facefit.core.media.demo import Demo
from facefit.core.pipeline.stage import Stage

session = Session(Preferences())
session.set_model(load_model(), None)
stage = Stage(session.model, session.preferences.tracking, synthesize=True)
result, plots = next(stage.process(Demo(session.model).read())), Plots(session)
plots.add(result)
for _ in plots.views:
    plots.redraw()
Sketch.label = lambda _sketch, _at, text, _colour: print(text)
annotated(result, ["measures"], 1)
(series,) = list(plots.views.values())[-1].chart.series
print(series.name, series.y == [result.faces[0].smile_width])
"""


@pytest.fixture
def follow(tmp_path, headless):
    """Add a recipe's file, its import, and its line after the last one that matches `after`."""

    def follow_recipe(heading, after):
        source = tmp_path / "source" / "facefit"
        for folder in ("core", "app", "models", "assets"):
            shutil.copytree(ROOT / folder, source / folder)
        recipe = (ROOT / "docs/architecture.md").read_text().split(f"### {heading}\n")[1]
        module, lines = re.findall(r"```python\n(.*?)```", recipe, re.DOTALL)[:2]
        (source / module.splitlines()[0].removeprefix("# ")).write_text(module)
        listing = source / re.search(r"`([\w/]+\.py)`:", recipe)[1]
        text = listing.read_text()
        end = list(re.finditer(after, text))[-1].end()
        imported, line = lines.splitlines(keepends=True)
        listing.write_text(imported + text[:end] + line + text[end:])
        return headless | {"PYTHONPATH": str(source.parent)}

    return follow_recipe


def test_a_new_measure_reaches_python_tables_json_plots_and_overlays(
    follow, facefit, clip, tmp_path
):
    environment = follow("A measure", r"    [A-Z]\w+,\n")
    done = facefit("track", clip, "--csv", "a.csv", "--jsonl", env=environment)
    rows = np.genfromtxt(tmp_path / "a.csv", delimiter=",", names=True)
    mouth, eyes = (
        np.hypot(rows[f"x_{a}"] - rows[f"x_{b}"], rows[f"y_{a}"] - rows[f"y_{b}"])
        for a, b in ((48, 54), (36, 45))
    )
    assert rows.dtype.names[-1] == "smile_width"
    assert rows["smile_width"] == pytest.approx(mouth / eyes, abs=1e-3)
    lines = map(json.loads, done.stdout.splitlines())
    assert [line["faces"][0]["smile_width"] for line in lines] == rows["smile_width"].tolist()
    shown = subprocess.check_output(
        [sys.executable, "-c", IN_THE_WINDOW], env=environment, text=True
    )
    assert re.search(r"smile 0\.\d\d\nsmile True", shown)


def test_a_new_output_reaches_the_command_line(follow, facefit, clip, tmp_path):
    environment = follow("An output", r"\] = None\n")
    facefit("track", clip, "--counts", "a.txt", env=environment)
    assert (tmp_path / "a.txt").read_text() == "1\n" * 30
    refusal = facefit("track", clip, "--counts", "a.txt", env=environment, status=1)
    assert "--force" in refusal.stderr
