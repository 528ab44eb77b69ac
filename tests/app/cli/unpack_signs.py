"""Unpacks the reference GTSRB subset."""

import sys
import tarfile
from pathlib import Path

with tarfile.open(Path(sys.argv[2]) / "gtsrb/gtsrb_32px_subset.tar.xz") as archive:
    archive.extractall(sys.argv[1], filter="data")
