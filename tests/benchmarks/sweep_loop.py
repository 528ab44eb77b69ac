"""The peer of the sweep benchmark: the six short mutants, one after another, in PyTorch. It prints JSON."""

import gzip
import json
import sys
import time

import numpy as np
import torch
from torch import Tensor, nn

EPOCHS = 2


def read(file: str) -> tuple[Tensor, Tensor]:
    with gzip.open(file) as pixels, gzip.open(file.replace("images-idx3", "labels-idx1")) as classes:
        images = np.frombuffer(pixels.read(), np.uint8, offset=16).reshape(-1, 1, 28, 28)
        labels = np.frombuffer(classes.read(), np.uint8, offset=8)
    return torch.tensor(images) / 255, torch.tensor(labels).long()


def trained(
    images: Tensor, labels: Tensor, batch: int = 1024, rate: float = 0.001, optimiser: type = torch.optim.Adam
) -> nn.Module:
    net = nn.Sequential(
        *(nn.Conv2d(1, 6, 5), nn.ReLU(), nn.AvgPool2d(2), nn.Conv2d(6, 16, 5), nn.ReLU(), nn.AvgPool2d(2)),
        *(nn.Flatten(), nn.Linear(256, 120), nn.ReLU(), nn.Linear(120, 84), nn.ReLU(), nn.Linear(84, 10)),
    )
    steps = optimiser(net.parameters(), rate)
    for _ in range(EPOCHS):
        for rows in torch.randperm(len(labels)).split(batch):
            steps.zero_grad()
            nn.functional.cross_entropy(net(images[rows]), labels[rows]).backward()
            steps.step()
    return net


def some(rows: Tensor, share: float) -> Tensor:
    return rows[torch.randperm(len(rows))[: round(share * len(rows))]]


def with_noise(images: Tensor) -> Tensor:
    rows, noisy = some(torch.arange(len(images)), 0.75), images.clone()
    noisy[rows] += 0.3 * images[rows].std((1, 2, 3), keepdim=True) * torch.randn(len(rows), 1, 28, 28)
    return noisy


def with_wrong_labels(labels: Tensor) -> Tensor:
    rows, wrong = some((labels == 0).nonzero()[:, 0], 0.6), labels.clone()
    wrong[rows] = torch.randint(1, 10, (len(rows),))
    return wrong


torch.manual_seed(1)
(x, y), (test_x, test_y) = read(sys.argv[1]), read(sys.argv[2])
mean, deviation = x.mean(), x.std()
x, test_x = (x - mean) / deviation, (test_x - mean) / deviation
start = time.perf_counter()
kept = torch.cat([some((y == k).nonzero()[:, 0], 0.25) for k in range(10)])
mutants = [
    trained(x, y, batch=64),
    trained(x, y, rate=0.01),
    trained(x, y, optimiser=torch.optim.Adagrad),
    trained(with_noise(x), y),
    trained(x[kept], y[kept]),
    trained(x, with_wrong_labels(y)),
]
seconds = time.perf_counter() - start
with torch.inference_mode():
    accuracies = [(net(test_x).argmax(1) == test_y).double().mean().item() for net in mutants]
print(json.dumps({"seconds": seconds, "accuracies": accuracies}))
