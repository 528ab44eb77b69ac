"""What the benchmarks of the scores and of UMAP share: real logits, and a way to run our side."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

THREADS = 2
# dnn-tip starts five threads of its own, whatever it is told.
os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:THREADS])
ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests/core/metrics"))
sys.dont_write_bytecode = True

import numpy as np  # noqa: E402
from make_logits import Network, read_idx  # noqa: E402


@dataclass
class Set:
    vectors: np.ndarray
    labels: np.ndarray
    predictions: np.ndarray
    images: np.ndarray | None = None


@dataclass
class Timed:
    seconds: float
    values: np.ndarray


def parser(description: str | None) -> argparse.ArgumentParser:
    result = argparse.ArgumentParser(description=description)
    result.add_argument("build", type=Path, help="the build folder")
    result.add_argument(
        "data", type=Path, nargs="?", help="the reference data; without it, the sample is used"
    )
    return result


def real_logits(data: Path | None) -> tuple[Set, Set]:
    if data and data.exists():
        name, folder, splits = "MNIST", data / "mnist", ("train", "t10k")
        network = Network(data / "models/mnist_lenet5.pt", [0.1307], [0.3081])
    else:
        name, folder, splits = "the sample", ROOT / "resources/sample", ("train", "test")
        network = Network(folder / "lenet5.pt", [0.2860], [0.3530])
    sets = []
    for split in splits:
        images, labels = read_idx(folder / f"{split}-images-idx3-ubyte.gz")
        logits = network.logits(images)
        sets.append(Set(logits, labels, logits.argmax(1), images))
    trained, tested = (len(rows.labels) for rows in sets)
    print(f"LeNet-5 on {name}: {trained:,} training and {tested:,} test rows, {THREADS} threads")
    return sets[0], sets[1]


def ours(build: Path, train: Set, test: Set, repeats: int, *tasks: str) -> dict[str, Timed]:
    with tempfile.TemporaryDirectory() as folder:
        for name, rows in {"train": train, "test": test}.items():
            rows.vectors.astype(np.float32).tofile(f"{folder}/{name}.vectors")
            rows.labels.astype(np.int32).tofile(f"{folder}/{name}.labels")
            rows.predictions.astype(np.int32).tofile(f"{folder}/{name}.predictions")
        command = [build / "tests/bin/benchmark-metrics", folder, str(repeats), *tasks]
        # PyTorch's threads spin for a moment after their work, and would take one of our two cores.
        time.sleep(1)
        lines = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
        return {
            task: Timed(float(seconds), np.fromfile(f"{folder}/{task}", np.float32))
            for task, seconds in map(str.split, lines)
        }


def timed(work: Callable[[], np.ndarray], repeats: int = 1) -> Timed:
    runs = []
    for _ in range(repeats):
        start = time.perf_counter()
        values = work()
        runs.append(Timed(time.perf_counter() - start, values))
    return min(runs, key=lambda run: run.seconds)
