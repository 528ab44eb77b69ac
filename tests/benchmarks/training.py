"""Times two epochs of LeNet-5 in train beside a PyTorch loop that has its data in memory."""

import gzip
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from processes import ROOT, THREADS, arguments, run
from torch import nn

EPOCHS = 2


def read(file: Path, offset: int) -> torch.Tensor:
    return torch.from_numpy(np.frombuffer(gzip.decompress(file.read_bytes()), np.uint8, offset=offset).copy())


def usual_loop(images: torch.Tensor, labels: torch.Tensor, batch: int, threads: int) -> tuple[float, float]:
    torch.set_num_threads(threads)
    torch.manual_seed(0)
    convolutions = [
        nn.Conv2d(1, 6, 5),
        nn.ReLU(),
        nn.AvgPool2d(2),
        nn.Conv2d(6, 16, 5),
        nn.ReLU(),
        nn.AvgPool2d(2),
    ]
    dense = [nn.Linear(256, 120), nn.ReLU(), nn.Linear(120, 84), nn.ReLU(), nn.Linear(84, 10)]
    network = nn.Sequential(*convolutions, nn.Flatten(), *dense)
    optimiser = torch.optim.Adam(network.parameters())
    start = time.perf_counter()
    for _ in range(EPOCHS):
        total = 0.0
        for rows in torch.randperm(len(images)).split(batch):
            optimiser.zero_grad()
            loss = nn.functional.cross_entropy(network(images[rows]), labels[rows])
            loss.backward()
            optimiser.step()
            total += loss.item() * len(rows)
    return time.perf_counter() - start, total / len(images)


def main() -> None:
    options = arguments(__doc__)
    folder = options.data / "mnist" if options.data else ROOT / "resources/sample"
    file = folder / "train-images-idx3-ubyte.gz"
    images = read(file, 16).view(-1, 1, 28, 28) / 255
    images = (images - images.mean()) / images.std()
    labels = read(folder / "train-labels-idx1-ubyte.gz", 8).long()

    def show(name: str, seconds: float, loss: float) -> None:
        print(
            f"  {name:32} {EPOCHS * len(images) / seconds:8,.0f} images a second, last loss {loss:.3f}",
            flush=True,
        )

    with tempfile.TemporaryDirectory() as scratch:
        train = [options.build / "bin/latentlens", "train", "--json", "--device", "cpu", "--train", file]
        train += [
            "--out",
            Path(scratch, "model.pt"),
            "--force",
            "--epochs",
            EPOCHS,
            "--validation-share",
            0,
            "--scheduler",
            "none",
        ]
        for batch in (128, 1024):
            print(f"Batches of {batch}")
            for name, variables in (
                ("ours, one thread", []),
                ("ours, one thread, AVX2 only", ["ATEN_CPU_CAPABILITY=avx2"]),
            ):
                result = run("env", *variables, *train, "--batch-size", batch).result
                show(name, result["seconds"]["training"], result["epochs"][-1]["loss"])
            for threads in (1, THREADS):
                show(f"PyTorch, threads: {threads}", *usual_loop(images, labels, batch, threads))


if __name__ == "__main__":
    main()
