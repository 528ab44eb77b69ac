"""Runs whole processes for the benchmarks, on two cores."""

import argparse
import json
import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

THREADS = 2
ROOT = Path(__file__).resolve().parents[2]
os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:THREADS])


@dataclass
class Finished:
    seconds: float
    peak_megabytes: float
    result: Any


def arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument(
        "data", type=Path, nargs="?", help="the reference data; without it, stand-ins are used"
    )
    return parser.parse_args()


def run(*command: object) -> Finished:
    """The command prints JSON. A child's peak memory starts at its parent's, so keep the caller small."""
    with tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen([str(word) for word in command], stdout=subprocess.PIPE, stderr=errors)
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status != 0:
            errors.seek(0)
            raise SystemExit(f"{command} failed:\n{errors.read().decode()}")
    return Finished(seconds, usage.ru_maxrss * 1024 / 1e6, json.loads(output))


def fastest(runs: list[Finished]) -> Finished:
    return min(runs, key=lambda finished: finished.seconds)


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def lenet_inputs(data: Path | None) -> tuple[Path, float, float, Path, Path]:
    """The model, its mean and deviation, and the two sets: MNIST, or else the sample."""
    if data:
        model, folder = data / "models/mnist_lenet5.pt", data / "mnist"
        mean, deviation, test = 0.1307, 0.3081, "t10k"
    else:
        model, folder = ROOT / "resources/sample/lenet5.pt", ROOT / "resources/sample"
        mean, deviation, test = 0.286, 0.353, "test"
    return model, mean, deviation, *(folder / f"{split}-images-idx3-ubyte.gz" for split in ("train", test))
