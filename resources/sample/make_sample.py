#!/usr/bin/env python3
"""Makes the sample again: a slice of Fashion-MNIST with equal classes, and a LeNet-5 trained on it."""

import argparse
import gzip
import struct
import subprocess
from pathlib import Path

import numpy as np
import numpy.typing as npt

HERE = Path(__file__).resolve().parent
CLASSES = 10
TRAINING = {
    "arch": "lenet5",
    "train": HERE / "train-images-idx3-ubyte.gz",
    "test": HERE / "test-images-idx3-ubyte.gz",
    "classes": HERE / "classes.txt",
    "preset": "fashion-mnist",
    "validation-share": 0,
    "epochs": 14,
    "batch-size": 64,
    "optimiser": "adamw",
    "learning-rate": 0.005,
    "weight-decay": 0.05,
    "device": "cpu",
    "out": HERE / "lenet5.pt",
}


def read_idx(file: Path) -> npt.NDArray[np.uint8]:
    data = gzip.decompress(file.read_bytes())
    sides = struct.unpack_from(f">{data[3]}I", data, 4)
    return np.frombuffer(data, np.uint8, offset=4 + 4 * len(sides)).reshape(sides)


def write_idx(file: Path, values: npt.NDArray[np.uint8]) -> None:
    header = struct.pack(f">HBB{values.ndim}I", 0, 0x08, values.ndim, *values.shape)
    file.write_bytes(gzip.compress(header + values.tobytes(), mtime=0))


def make_slice(source: Path, published: str, name: str, per_class: int) -> None:
    """Writes the first images of each class, in their published order."""
    images = read_idx(source / f"{published}-images-idx3-ubyte.gz")
    labels = read_idx(source / f"{published}-labels-idx1-ubyte.gz")
    rows = np.sort(np.concatenate([np.flatnonzero(labels == label)[:per_class] for label in range(CLASSES)]))
    write_idx(HERE / f"{name}-images-idx3-ubyte.gz", images[rows])
    write_idx(HERE / f"{name}-labels-idx1-ubyte.gz", labels[rows])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "source", type=Path, nargs="?", help="Fashion-MNIST's four IDX files; else the slice stays"
    )
    parser.add_argument("--program", type=Path, default=HERE.parents[1] / "build/bin/latentlens")
    options = parser.parse_args()
    if options.source:
        make_slice(options.source, "train", "train", 1200)
        make_slice(options.source, "t10k", "test", 400)
    subprocess.run(
        [options.program, "train", *(f"--{flag}={value}" for flag, value in TRAINING.items())], check=True
    )


if __name__ == "__main__":
    main()
