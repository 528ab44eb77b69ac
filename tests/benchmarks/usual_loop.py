"""The peer of the extraction benchmarks: the PyTorch script that an engineer would write. It prints JSON."""

import gzip
import json
import sys
import time
from collections.abc import Callable

import numpy as np
import torch
from PIL import Image
from torch.utils.data import DataLoader, Dataset
from torchvision import datasets, transforms


class Idx(Dataset):
    """As torchvision's MNIST does it, without its folder layout."""

    def __init__(self, images: str, transform: Callable) -> None:
        with gzip.open(images) as file:
            self.images = np.frombuffer(file.read(), np.uint8, offset=16).reshape(-1, 28, 28)
        with gzip.open(images.replace("images-idx3", "labels-idx1")) as file:
            self.labels = np.frombuffer(file.read(), np.uint8, offset=8)
        self.transform = transform

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, index: int) -> tuple[torch.Tensor, int]:
        return self.transform(Image.fromarray(self.images[index])), int(self.labels[index])


def logits_of(model: Callable, data: Dataset, batch: int, workers: int) -> tuple[torch.Tensor, torch.Tensor]:
    pairs = [(model(images), labels) for images, labels in DataLoader(data, batch, num_workers=workers)]
    return torch.cat([logits for logits, _ in pairs]), torch.cat([labels for _, labels in pairs])


def lscd(train: tuple[torch.Tensor, torch.Tensor], test: tuple[torch.Tensor, torch.Tensor]) -> float:
    return float(
        np.mean(
            [
                (test[0][test[1] == k] - train[0][train[1] == k].mean(0)).norm(dim=1).mean()
                for k in test[1].unique()
            ]
        )
    )


def digits(model: Callable, workers: str, mean: str, deviation: str, *files: str) -> dict[str, float]:
    transform = transforms.Compose(
        [transforms.ToTensor(), transforms.Normalize(float(mean), float(deviation))]
    )
    return {"lscd": lscd(*(logits_of(model, Idx(file, transform), 256, int(workers)) for file in files))}


def bare(model: Callable, count: str) -> dict[str, float]:
    images = torch.randn(int(count), 1, 28, 28)
    times = []
    for batch in (256, 256, 1024):
        start = time.perf_counter()
        for some in images.split(batch):
            model(some)
        times.append(time.perf_counter() - start)
    return {"seconds": min(times)}


def photographs(model: Callable, workers: str, folder: str) -> dict[str, float]:
    normalise = transforms.Normalize((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))
    transform = transforms.Compose(
        [transforms.Resize(256), transforms.CenterCrop(224), transforms.ToTensor(), normalise]
    )
    start = time.perf_counter()
    found = logits_of(model, datasets.ImageFolder(folder, transform), 32, int(workers))
    return {"seconds": time.perf_counter() - start, "lscd": lscd(found, found)}


if __name__ == "__main__":
    task, model_file, *rest = sys.argv[1:]
    with torch.inference_mode():
        print(
            json.dumps(
                {"digits": digits, "bare": bare, "photographs": photographs}[task](
                    torch.jit.load(model_file).eval(), *rest
                )
            )
        )
