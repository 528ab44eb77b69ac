"""Times listing, decoding and preprocessing beside torchvision, in CPU seconds on one thread.

Usage: images.py BUILD_FOLDER [FILES_TO_LIST]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torchvision import datasets, transforms

PHOTOS = 200


def ours(build: Path, folder: Path, mode: str) -> list[float]:
    output = subprocess.check_output([build / "tests/bin/benchmark-images", folder, mode])
    return [float(word) for word in output.split()]


def write_photos(folder: Path, size: tuple[int, int]) -> None:
    """Smooth shapes with a little grain compress about as photographs do."""
    random = np.random.default_rng(0)
    (folder / "class").mkdir(parents=True)
    shapes = Image.fromarray(random.integers(0, 256, (24, 32, 3), dtype=np.uint8)).resize(size)
    pixels = np.asarray(shapes) + random.normal(0, 6, (size[1], size[0], 1))
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(folder / "class/0.jpg", quality=90)
    for number in range(1, PHOTOS):
        os.link(folder / "class/0.jpg", folder / f"class/{number}.jpg")


def time_photos(build: Path, folder: Path, mode: str) -> None:
    steps = [
        transforms.Resize(256, transforms.InterpolationMode(mode)),
        transforms.CenterCrop(224),
        transforms.ToTensor(),
        transforms.Normalize(0.45, 0.25),
    ]
    photos = datasets.ImageFolder(folder, transforms.Compose(steps))
    start = time.process_time()
    for number in range(PHOTOS):
        photos[number]
    peer = (time.process_time() - start) / PHOTOS * 1000
    own = ours(build, folder, mode)[2] / PHOTOS * 1000
    print(f"{folder.name} JPEG, {mode}: {own:.2f} ms, torchvision {peer:.2f} ms ({peer / own:.1f} times)")


def time_listing(build: Path, folder: Path, files: int) -> None:
    for label in range(files // 1000):
        first = f"{folder}/{label}/0.jpg"
        os.makedirs(os.path.dirname(first))
        Path(first).touch()
        for number in range(1, 1000):
            os.link(first, f"{folder}/{label}/{number}.jpg")
    start = time.process_time()
    datasets.ImageFolder(folder)
    peer = time.process_time() - start
    own = ours(build, folder, "open")[0]
    print(f"Listing {files:,} files: {own:.2f} s, ImageFolder {peer:.2f} s ({peer / own:.1f} times)")


def main(build: Path, files: int) -> None:
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as scratch:
        for width, height in ((500, 375), (640, 480)):
            folder = Path(scratch, f"{width} x {height}")
            write_photos(folder, (width, height))
            for mode in ("bilinear", "bicubic"):
                time_photos(build, folder, mode)
        time_listing(build, Path(scratch, "many"), files)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 1_000_000)
