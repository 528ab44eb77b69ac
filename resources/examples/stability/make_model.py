"""Trains the example's LightGBM model on the sample's training images. It needs NumPy and LightGBM."""

import gzip
from pathlib import Path

import lightgbm
import numpy as np

HERE = Path(__file__).resolve().parent
SAMPLE = HERE.parents[1] / "sample"

images = np.frombuffer(
    gzip.decompress((SAMPLE / "train-images-idx3-ubyte.gz").read_bytes()), np.uint8, offset=16
)
labels = np.frombuffer(
    gzip.decompress((SAMPLE / "train-labels-idx1-ubyte.gz").read_bytes()), np.uint8, offset=8
)
# Coarse levels keep the thresholds away from black, where any brightening would cross them.
features = images.reshape(-1, 784) // 32 * 32 + 15.5
settings = {
    "objective": "multiclass",
    "num_class": 10,
    "num_leaves": 8,
    "learning_rate": 0.3,
    "num_threads": 1,
    "seed": 0,
    "verbose": -1,
}
booster = lightgbm.train(settings, lightgbm.Dataset(features, labels), 6)
booster.save_model(HERE / "fashion-lightgbm.txt")
