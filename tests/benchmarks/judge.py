"""Second opinions on what an image shows, which share no weights with the model."""

import sqlite3
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from scipy.ndimage import gaussian_filter
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC
from torchvision import transforms
from transformers import AutoModel


@dataclass
class Cases:
    images: list[Image.Image]
    originals: list[Image.Image]
    original_of: np.ndarray
    labels: np.ndarray


def read_pack(path: Path) -> list[Image.Image]:
    data, images = path.read_bytes(), []
    place = 12 + struct.unpack_from("<I", data, 8)[0]
    while place < len(data):
        length = struct.unpack_from("<I", data, place + 4)[0]
        images.append(Image.open(BytesIO(data[place + 8 : place + 8 + length])).convert("RGB"))
        place += 8 + length
    return images


def read_cases(project: Path, name: str) -> Cases:
    """By docs/project-format.md."""
    with sqlite3.connect(project / "project.sqlite") as database:
        (campaign,) = database.execute("SELECT id FROM campaigns WHERE name = ?", (name,)).fetchone()
        query = "SELECT original, label FROM cases WHERE campaign = ? ORDER BY number"
        originals, labels = np.transpose(database.execute(query, (campaign,)).fetchall())
    folder = project / "campaigns" / str(campaign)
    return Cases(read_pack(folder / "cases.pack"), read_pack(folder / "originals.pack"), originals, labels)


def dino_features(images: Sequence[Image.Image]) -> np.ndarray:
    network = AutoModel.from_pretrained("facebook/dinov2-small").eval()
    normalise = transforms.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])
    steps = transforms.Compose(
        [transforms.Resize(154), transforms.CenterCrop(154), transforms.ToTensor(), normalise]
    )
    with torch.inference_mode():
        batches = torch.stack([steps(image) for image in images]).split(16)
        return np.concatenate([network(batch).pooler_output for batch in batches])


def outlines(images: Sequence[Image.Image]) -> np.ndarray:
    """For tiny images, where DINOv2 loses plain digits on a grey ground. This ignores the lighting."""
    grey = np.stack([np.asarray(image.convert("L"), float) for image in images])
    detail = (gaussian_filter(grey, (0, 0.7, 0.7)) - gaussian_filter(grey, (0, 2, 2))).reshape(len(grey), -1)
    return detail / np.linalg.norm(detail, axis=1, keepdims=True).clip(1e-9)


class Judge:
    def __init__(self, images: Sequence[Image.Image], labels: np.ndarray):
        is_tiny = min(images[0].size) < 64
        self.features = outlines if is_tiny else dino_features
        learner = SVC(C=10) if is_tiny else LogisticRegression(C=0.1, max_iter=1000)
        self.probe = learner.fit(self.features(images), labels)

    def knows(self, cases: Cases, most: int = 400) -> tuple[np.ndarray, np.ndarray]:
        """Of a random sample: the cases whose original it gets right, and whether it gets them right."""
        some = np.random.default_rng(0).permutation(len(cases.images))[:most]
        numbers, places = np.unique(cases.original_of[some], return_inverse=True)
        before = self.probe.predict(self.features([cases.originals[number] for number in numbers]))
        known = some[before[places] == cases.labels[some]]
        return known, self.probe.predict(
            self.features([cases.images[case] for case in known])
        ) == cases.labels[known]
