"""Measure facefit beside its peers, and print Markdown tables. docs/figures.md gives the method."""

import argparse
import os
import platform
from importlib import import_module

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")

import rivals
from data import CACHE

from facefit.core import load_model
from facefit.core.model.model_file import model_id

SECTIONS = (
    "speed",
    "accuracy",
    "poses",
    "heads",
    "steadiness",
    "clips",
    "objects",
    "own_objects",
    "waiting",
)


def print_table(title, rows):
    def cell(value):
        return "–" if value is None else f"{value:.3g}" if isinstance(value, float) else str(value)

    columns = list(dict.fromkeys(column for row in rows.values() for column in row or ())) or [""]
    print(f"\n### {title}\n\n| | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
    for name, row in rows.items():
        cells = ["absent" if row is None else cell(row.get(column)) for column in columns]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "sections",
        nargs="*",
        metavar="SECTION",
        help=f"any of {', '.join(SECTIONS)}; by default all",
    )
    parser.add_argument(
        "--install", nargs="+", choices=rivals.INSTALLS, help="set up these peers, and stop"
    )
    parser.add_argument("--model", help="by default the shipped one")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(unknown)}")
    CACHE.mkdir(exist_ok=True)
    if arguments.install:
        for peer in arguments.install:
            rivals.install(peer)
        return
    model = load_model(arguments.model)
    print(
        f"Model {model_id(model)}; {platform.platform()}; {os.cpu_count()} cores; Python "
        f"{platform.python_version()}"
    )
    for section in arguments.sections or SECTIONS:
        for title, rows in import_module(section).tables(model):
            print_table(title, rows)


if __name__ == "__main__":
    main()
