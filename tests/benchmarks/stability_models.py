"""Trains the forests and boosted models of Colaco and Nadjm-Tehrani's grid on MNIST, on one thread."""

import gzip
import os
import pickle
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
from scipy import ndimage

GRID = [(3, 3), (3, 5), (5, 5), (5, 10), (5, 15), (5, 20)]
SUFFIXES = {"forest": "pkl", "boosted": "json"}
EXPORT = Path(__file__).resolve().parents[2] / "resources/scripts/export_model.py"


def default_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "latentlens/stability-grid"


def read_idx(file: Path) -> np.ndarray:
    data = gzip.decompress(file.read_bytes())
    shape = np.frombuffer(data, ">u4", data[3], 4)
    return np.frombuffer(data, np.uint8, offset=4 + 4 * data[3]).reshape(shape)


@cache
def training_set(mnist: Path) -> tuple[np.ndarray, np.ndarray]:
    """Each image, and a copy of it turned by up to 10 degrees either way."""
    images = read_idx(mnist / "train-images-idx3-ubyte.gz")
    labels = read_idx(mnist / "train-labels-idx1-ubyte.gz")
    angles = np.random.default_rng(0).uniform(-10, 10, len(images))
    turned = [
        ndimage.rotate(image, angle, reshape=False, order=1, mode="grid-constant")
        for image, angle in zip(images, angles, strict=True)
    ]
    return np.concatenate([images, turned]).reshape(-1, 784).astype(np.float32), np.tile(labels, 2)


def trained(mnist: Path, folder: Path, kind: str, depth: int, trees: int) -> Path:
    """The model's file. One that is in the folder already is not trained again."""
    file = folder / f"{kind}-{depth}-{trees}.{SUFFIXES[kind]}"
    if file.exists():
        return file
    folder.mkdir(parents=True, exist_ok=True)
    unfinished = file.with_suffix(".part")
    if kind == "forest":
        from sklearn.ensemble import RandomForestClassifier

        forest = RandomForestClassifier(trees, max_depth=depth, random_state=0).fit(*training_set(mnist))
        unfinished.write_bytes(pickle.dumps(forest))
    else:
        from catboost import CatBoostClassifier

        boosted = CatBoostClassifier(
            iterations=trees,
            depth=depth,
            learning_rate=0.5,
            loss_function="MultiClass",
            random_seed=0,
            thread_count=1,
            verbose=False,
            allow_writing_files=False,
        )
        boosted.fit(*training_set(mnist)).save_model(str(unfinished), format="json")
    return unfinished.rename(file)


def verifiable(mnist: Path, folder: Path, kind: str, depth: int, trees: int) -> Path:
    """A forest goes through the export script, as a user's would."""
    model = trained(mnist, folder, kind, depth, trees)
    file = model.with_suffix(".json")
    if not file.exists():
        unfinished = folder / "unfinished.json"
        subprocess.run(
            [sys.executable, EXPORT, f"sklearn:{model}", "--out", unfinished], check=True, stdout=sys.stderr
        )
        unfinished.rename(file)
    return file
