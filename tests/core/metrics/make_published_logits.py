"""Writes the logits of the two published networks. Usage: make_published_logits.py OUT REFERENCE_DATA"""

import csv
import io
import json
import sys
import tarfile
from pathlib import Path

import numpy as np
from make_logits import Network, write_idx_sets, write_set
from PIL import Image


def published(data: Path, name: str) -> Network:
    expected = json.loads((data / "models/expected.json").read_text())[name]
    return Network(data / f"models/{name}.pt", expected["mean"], expected["std"])


def write_signs(out: Path, data: Path) -> None:
    with tarfile.open(data / "gtsrb/gtsrb_32px_subset.tar.xz") as archive:
        files = {Path(entry.name): archive.extractfile(entry).read() for entry in archive if entry.isfile()}
    table = next(path for path in files if path.name == "GT-final_test.csv")
    images = {path.name: path for path in files if not path.parent.name.isdigit()}
    rows = csv.DictReader(io.StringIO(files[table].decode()), delimiter=";")
    test = [(images[row["Filename"]], int(row["ClassId"])) for row in rows]
    train = [
        (path, int(path.parent.name))
        for path in files
        if path.parent.name.isdigit() and path.suffix != ".csv"
    ]
    for name, samples in {"train": sorted(train), "test": test}.items():
        pixels = np.stack([Image.open(io.BytesIO(files[path])).convert("RGB") for path, _ in samples])
        labels = np.array([label for _, label in samples])
        write_set(out / name, published(data, "gtsrb_stn"), pixels.transpose(0, 3, 1, 2), labels)


if __name__ == "__main__":
    folder, reference = (Path(argument) for argument in sys.argv[1:])
    digits = [reference / f"mnist/{split}-images-idx3-ubyte.gz" for split in ("train", "t10k")]
    write_idx_sets(folder / "mnist_lenet5", published(reference, "mnist_lenet5"), *digits)
    write_signs(folder / "gtsrb_stn", reference)
