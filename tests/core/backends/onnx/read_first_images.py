"""Writes the first test image of MNIST and of GTSRB as lists of bytes, channel by channel."""

import gzip
import json
import sys
import tarfile
from pathlib import Path

from PIL import Image

folder, reference = Path(sys.argv[1]), Path(sys.argv[2])
with gzip.open(reference / "mnist/t10k-images-idx3-ubyte.gz") as stream:
    digit = stream.read(16 + 28 * 28)[16:]
with tarfile.open(reference / "gtsrb/gtsrb_32px_subset.tar.xz") as archive:
    member = next(member for member in archive if member.name.endswith("Final_Test/Images/00000.ppm"))
    sign = b"".join(channel.tobytes() for channel in Image.open(archive.extractfile(member)).split())
folder.mkdir(parents=True, exist_ok=True)
(folder / "first-images.json").write_text(json.dumps({"mnist_lenet5": list(digit), "gtsrb_stn": list(sign)}))
