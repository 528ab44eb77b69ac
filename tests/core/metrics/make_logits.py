"""Writes a real network's logits for its training and test images.

Usage: make_logits.py OUT MODEL MEAN STD TRAIN_IMAGES TEST_IMAGES, with the images as gzipped IDX files.
"""

import gzip
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch


@dataclass
class Network:
    file: Path
    mean: Sequence[float]
    std: Sequence[float]

    def inputs(self, images: np.ndarray) -> torch.Tensor:
        mean, std = (torch.tensor(values).view(-1, 1, 1) for values in (self.mean, self.std))
        return (torch.tensor(images) / 255 - mean) / std

    def logits(self, images: np.ndarray) -> np.ndarray:
        model = torch.jit.load(self.file).eval()
        with torch.inference_mode():
            return torch.cat([model(batch) for batch in self.inputs(images).split(256)]).numpy()


def read_idx(images: Path) -> tuple[np.ndarray, np.ndarray]:
    labels = images.with_name(images.name.replace("images-idx3", "labels-idx1"))
    return (
        np.frombuffer(gzip.decompress(images.read_bytes()), np.uint8, offset=16).reshape(-1, 1, 28, 28),
        np.frombuffer(gzip.decompress(labels.read_bytes()), np.uint8, offset=8),
    )


def write_set(stem: Path, network: Network, images: np.ndarray, labels: np.ndarray) -> None:
    torch.set_num_threads(1)
    stem.parent.mkdir(parents=True, exist_ok=True)
    network.logits(images).tofile(stem.with_suffix(".logits"))
    labels.astype(np.int32).tofile(stem.with_suffix(".labels"))


def write_idx_sets(out: Path, network: Network, train: Path, test: Path) -> None:
    write_set(out / "train", network, *read_idx(train))
    write_set(out / "test", network, *read_idx(test))


if __name__ == "__main__":
    folder, model, mean, std, train, test = sys.argv[1:]
    write_idx_sets(Path(folder), Network(Path(model), [float(mean)], [float(std)]), Path(train), Path(test))
