"""Prints the first test image of a published network, normalised, as a JSON list.

Usage: first_test_images.py REFERENCE_FOLDER mnist_lenet5|gtsrb_stn
"""

import gzip
import json
import sys
import tarfile
from pathlib import Path

import numpy
from PIL import Image


def first_image(folder: Path, network: str) -> numpy.ndarray:
    if network == "mnist_lenet5":
        with gzip.open(folder / "mnist/t10k-images-idx3-ubyte.gz") as file:
            return numpy.frombuffer(file.read(16 + 784)[16:], numpy.uint8).reshape(28, 28, 1)
    with tarfile.open(folder / "gtsrb/gtsrb_32px_subset.tar.xz") as archive:
        first = next(member for member in archive if member.name.endswith("Final_Test/Images/00000.ppm"))
        return numpy.asarray(Image.open(archive.extractfile(first)))


def main(folder: Path, network: str) -> None:
    expected = json.loads((folder / "models/expected.json").read_text())[network]
    image = (first_image(folder, network) / 255 - expected["mean"]) / expected["std"]
    print(json.dumps(image.transpose(2, 0, 1).flatten().tolist()))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
