#!/usr/bin/env python3
"""Makes the sample again: a slice of Fashion-MNIST with equal classes, and a LeNet-5 trained on it."""

import argparse
import gzip
import struct
import sys
from pathlib import Path

import numpy as np
import torch
from torch import nn

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "scripts"))
from export_model import Preprocessing, export  # noqa: E402

CLASSES = [
    "T-shirt/top",
    "Trouser",
    "Pullover",
    "Dress",
    "Coat",
    "Sandal",
    "Shirt",
    "Sneaker",
    "Bag",
    "Ankle boot",
]
MEAN, STD = 0.2860, 0.3530
EPOCHS, BATCH = 14, 64


class LeNet5(nn.Module):  # type: ignore[misc, unused-ignore]
    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.relu1, self.pool1 = nn.Conv2d(1, 6, 5), nn.ReLU(), nn.AvgPool2d(2)
        self.conv2, self.relu2, self.pool2 = nn.Conv2d(6, 16, 5), nn.ReLU(), nn.AvgPool2d(2)
        self.flatten = nn.Flatten()
        self.fc1, self.relu3 = nn.Linear(256, 120), nn.ReLU()
        self.fc2, self.relu4 = nn.Linear(120, 84), nn.ReLU()
        self.fc3 = nn.Linear(84, len(CLASSES))

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        for layer in self.children():
            values = layer(values)
        return values


def read_idx(file: Path) -> torch.Tensor:
    data = gzip.decompress(file.read_bytes())
    sides = struct.unpack_from(f">{data[3]}I", data, 4)
    return torch.from_numpy(np.frombuffer(data, np.uint8, offset=4 + 4 * len(sides)).reshape(sides).copy())


def write_idx(file: Path, values: torch.Tensor) -> None:
    header = struct.pack(f">HBB{values.dim()}I", 0, 0x08, values.dim(), *values.shape)
    file.write_bytes(gzip.compress(header + values.numpy().tobytes(), mtime=0))


def make_slice(source: Path, published: str, name: str, per_class: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Writes the first images of each class, in their published order, and returns them normalised."""
    images = read_idx(source / f"{published}-images-idx3-ubyte.gz")
    labels = read_idx(source / f"{published}-labels-idx1-ubyte.gz")
    rows = (
        torch.cat([torch.where(labels == label)[0][:per_class] for label in range(len(CLASSES))])
        .sort()
        .values
    )
    write_idx(HERE / f"{name}-images-idx3-ubyte.gz", images[rows])
    write_idx(HERE / f"{name}-labels-idx1-ubyte.gz", labels[rows])
    return (images[rows, None] / 255 - MEAN) / STD, labels[rows].long()


def train(images: torch.Tensor, labels: torch.Tensor) -> LeNet5:
    network = LeNet5()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.005, EPOCHS * -(-len(images) // BATCH))
    for _ in range(EPOCHS):
        for rows in torch.randperm(len(images)).split(BATCH):
            optimiser.zero_grad()
            torch.autograd.backward(nn.functional.cross_entropy(network(images[rows]), labels[rows]))
            optimiser.step()
            schedule.step()
    network.eval()
    return network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="the folder with Fashion-MNIST's four IDX files")
    source = parser.parse_args().source
    torch.set_num_threads(1)
    torch.manual_seed(0)
    sets = {
        "train": make_slice(source, "train", "train", 1200),
        "test": make_slice(source, "t10k", "test", 400),
    }
    network = train(*sets["train"])
    for name, (images, labels) in sets.items():
        with torch.no_grad():
            print(f"{name}: {(network(images).argmax(1) == labels).double().mean():.3%} right")
    export(network, HERE / "lenet5.pt", Preprocessing(28, 28, 1, mean=[MEAN], std=[STD]), CLASSES)


if __name__ == "__main__":
    main()
