"""Trains Colaco and Nadjm-Tehrani's grid on MNIST, verifies all test images, and prints both tables.

It runs on one thread. Models and results are kept, so a second run goes on where the first stopped.
"""

import argparse
import json
import subprocess
from pathlib import Path

from stability_models import GRID, default_folder, verifiable

REGION = ["--rotate", "0,10", "--darken", "2", "--brighten", "3", "--steps", "1001"]
# Accuracy and robustness in percent, in the order of GRID.
PAPER = {
    "forest": [(51.26, 14.36), (57.26, 7.03), (76.59, 2.75), (80.23, 0.69), (81.95, 0.88), (83.20, 1.37)],
    "boosted": [
        (61.75, 13.61),
        (71.60, 15.81),
        (79.56, 40.89),
        (87.16, 31.00),
        (89.94, 23.74),
        (91.61, 20.21),
    ],
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("build", type=Path, help="the build folder")
parser.add_argument("data", type=Path, help="the reference data, or any folder with MNIST's files in mnist/")
parser.add_argument("--folder", type=Path, default=default_folder(), help="for the models and results")
parser.add_argument("--time-limit", default="10", help="in seconds, for each image")
options = parser.parse_args()


def verified(model: Path, name: str, *flags: str) -> dict:
    file = model.with_name(f"{model.stem}.{name}-{options.time_limit}s.result")
    if not file.exists():
        command = [options.build / "bin/latentlens", "stability", "--model", model, *REGION, *flags]
        command += [
            "--data",
            options.data / "mnist/t10k-images-idx3-ubyte.gz",
            "--time-limit",
            options.time_limit,
        ]
        output = subprocess.run(
            [*command, "--threads", "1", "--json"], check=True, stdout=subprocess.PIPE
        ).stdout
        file.with_suffix(".part").write_bytes(output)
        file.with_suffix(".part").rename(file)
    return json.loads(file.read_text())


print("| Model | Depth, trees | Paper A / R | Ours A / R | R, sampled ", end="")
print("| V | Unknown | Realised | Cleared | Seconds |")
print("|---" * 10 + "|")
for kind, published in PAPER.items():
    for (depth, trees), (accuracy, robust) in zip(GRID, published, strict=True):
        model = verifiable(options.data / "mnist", options.folder, kind, depth, trees)
        sound, sampled = verified(model, "sound"), verified(model, "sampled", "--sampled", "--parts", "0")
        cells = [
            kind.capitalize(),
            f"{depth}, {trees}",
            f"{accuracy:.2f} / {robust:.2f}",
            f"{100 * sound['accuracy']:.2f} / {100 * sound['robust']:.2f}",
            f"{100 * sampled['robust']:.2f}",
            *(f"{100 * sound[key]:.2f}" for key in ("vulnerable", "unknown", "realised", "cleared")),
            f"{sound['seconds']['verify']:.2f}",
        ]
        print("| " + " | ".join(cells) + " |", flush=True)
