"""The manual's commands and snippets run, and what it names exists."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import pytest
from generated import error, face_scene, kite, write_kites

from facefit.core.geometry.pose import Pose
from facefit.core.media.video_writer import VideoWriter

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "models/README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.fixture
def desk(tmp_path, model, clip, kites):
    """The files that the manual's examples speak of."""
    (tmp_path / "videos").mkdir()
    for name in ("interview.mp4", "videos/a.mp4", "videos/b.mp4"):
        shutil.copy(clip, tmp_path / name)
    cv2.imwrite(str(tmp_path / "portrait.png"), face_scene(model, Pose(320, 240, 150))[0])
    write_kites(tmp_path / "more-kites", 5, first=30)
    writer = VideoWriter(tmp_path / "kite.mp4", 30)
    for k in range(10):
        writer.write(kite(60, Pose(100 + 4 * k, 120, 125))[0], k / 30)
    writer.close()
    return tmp_path


@pytest.mark.skipif(os.name != "posix", reason="the examples are for a POSIX shell")
@pytest.mark.parametrize(
    "name",
    [
        "README.md",
        "docs/command-line.md",
        "docs/python.md",
        "docs/training.md",
        "docs/games-and-avatars.md",
        "docs/review.md",
    ],
)
def test_the_examples_run(name, desk, headless):
    headless["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{headless['PATH']}"
    commands = []
    for language, text in re.findall(r"```(\w+)\n(.*?)```", (ROOT / name).read_text(), re.DOTALL):
        if language == "toml":
            (desk / "kites/scheme.toml").write_text(text)
        elif language == "python":
            commands.append([sys.executable, "-c", text])
        else:
            commands += [
                ["sh", "-c", line] for line in text.splitlines() if line.startswith("facefit ")
            ]
    assert commands
    for command in commands:
        done = subprocess.run(command, cwd=desk, env=headless, capture_output=True, text=True)
        assert done.returncode == 0, f"{command[-1]}\n{done.stderr}"
    if "training" in name:
        assert [row.split(",")[4] for row in (desk / "kite.csv").read_text().splitlines()[1:]] == [
            "1"
        ] * 10


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_paths_lead_somewhere(page):
    text = page.read_text()
    for target in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / target).exists(), target
    for path in re.findall(r"`((?:core|app|tests|benchmarks)/[\w/.-]+)`", text):
        assert (ROOT / path).exists(), path


def test_each_equation_names_a_function_that_exists():
    places = re.findall(
        r"`(\w+/\w+\.py)`: `(?:\w+\.)?(\w+)`", (ROOT / "docs/method.md").read_text()
    )
    assert len(places) > 10
    for path, function in places:
        assert f"def {function}(" in (ROOT / "core" / path).read_text()


def test_the_aam_on_one_page_finds_the_real_fitters_landmarks(desk, monkeypatch):
    monkeypatch.chdir(desk)
    page = {}
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/aam.md").read_text(), re.DOTALL)[1], page)
    model, start = page["model"], page["start"]
    real = model.fitter("aam").fit(page["pyramid"], start).points
    assert error(model, start.apply(model.shape.mean), real) > 10
    assert error(model, page["points"], real) < 0.02
