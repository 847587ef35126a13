"""The package as a stranger installs it."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
FOLDERS = ("core", "app", "models", "assets")
pytestmark = pytest.mark.skipif(
    "FACEFIT_TEST_WHEEL" not in os.environ,
    reason="installs every dependency again: set FACEFIT_TEST_WHEEL",
)


def test_the_wheel_is_whole_and_works_in_a_clean_environment(tmp_path, kites, headless):
    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, env=headless, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    source = tmp_path / "source"
    for folder in FOLDERS:
        shutil.copytree(
            ROOT / folder,
            source / folder,
            ignore=shutil.ignore_patterns("__pycache__", "*.png", "*.webp"),
        )
    wanted = {
        f"facefit/{path.relative_to(source).as_posix()}"
        for path in source.rglob("*")
        if path.is_file()
    }
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    run(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, source)
    shutil.rmtree(source)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert wanted <= set(archive.namelist())

    run(sys.executable, "-m", "venv", "env")
    facefit = tmp_path / "env/bin/facefit"
    run(
        tmp_path / "env/bin/pip",
        "install",
        "--no-compile",
        "--only-binary",
        ":all:",
        "-c",
        ROOT / "constraints.txt",
        wheel,
    )
    assert str(tmp_path) in run(facefit, "info")
    run(facefit, "track", "demo", "--seconds", "1", "--csv", "a.csv", "--video", "a.mp4")
    assert [line.split(",")[4] for line in (tmp_path / "a.csv").read_text().splitlines()[1:]] == [
        "1"
    ] * 30
    run(facefit, "train", kites, "--out", "m.npz", "--effort", "0.1")
    run(
        facefit,
        "fit",
        kites / "kite00.png",
        "--out",
        "fits",
        "--model",
        "m.npz",
        "--box",
        "70,55,100,130",
    )
    assert (tmp_path / "fits/kite00.pts").exists()

    command = ["timeout", "--preserve-status", "-s", "INT", "12", facefit, "live", "demo"]
    run(
        *(["xvfb-run", "-a"] if shutil.which("xvfb-run") else ["env", "QT_QPA_PLATFORM=offscreen"]),
        *command,
    )
    assert Path(headless["FACEFIT_SETTINGS"]).exists()  # written when the window closes
