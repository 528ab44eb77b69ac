"""Writes the inputs of the programs' tests, and what PyTorch and NumPy make of the sample."""

import gzip
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from scipy.spatial import cKDTree
from torch import nn

OUT, SAMPLE = Path(sys.argv[1]), Path(sys.argv[2])
RANDOM = np.random.default_rng(0)


def save_model(name, module, shape):
    torch.jit.trace(module.eval(), torch.zeros(2, *shape)).save(OUT / name)


def linear(weight, bias=0.0):
    weight = torch.as_tensor(np.array(weight), dtype=torch.float32)
    layer = nn.Linear(weight.shape[1], weight.shape[0])
    layer.weight.data, layer.bias.data = weight, torch.zeros(len(weight)) + torch.as_tensor(bias)
    return layer


def save_image(path, pixels, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.clip(pixels, 0, 255).astype(np.uint8)).save(path, **options)


def numbered_folders():
    """Class k lights pixel k. Each model expects the classes in another order."""
    names = [str(k) for k in range(12)]
    for split in ("train", "test"):
        for k in range(12):
            for copy in range(0 if (split, k) == ("test", 3) else 6):
                pixels = RANDOM.integers(0, 40, 16) + 200 * (np.arange(16) == k)
                save_image(OUT / "numbered" / split / names[k] / f"{copy}.png", pixels.reshape(4, 4))
    for name, order in (("text", sorted(names)), ("natural", names), ("blind", ["15"] * 12)):
        model = nn.Sequential(
            nn.Conv2d(1, 1, 1, bias=False), nn.Flatten(), linear(np.eye(16)[[int(k) for k in order]])
        )
        model[0].weight.data.fill_(1)
        save_model(f"{name}-order.pt", model, (1, 4, 4))
    (OUT / "text-order.txt").write_text("\n".join(sorted(names)))


def colour_folders():
    for channel, name in ((2, "blue"), (1, "green"), (0, "red")):
        for copy in range(20):
            pixels = RANDOM.integers(0, 60, (8, 8, 3)) + 150 * (np.arange(3) == channel)
            save_image(OUT / "colours" / name / f"{copy}.jpg", pixels)
    mean = [nn.AdaptiveAvgPool2d(1), nn.Flatten()]
    save_model("bgr.pt", nn.Sequential(*mean, linear(np.eye(3))), (3, 8, 8))
    save_model("rgb.pt", nn.Sequential(*mean, linear(np.eye(3)[::-1])), (3, 8, 8))
    save_model("raw.pt", nn.Sequential(*mean, linear(np.eye(3)[::-1], [50.0, 0, 0])), (3, 8, 8))
    save_model(
        "gap.pt", nn.Sequential(*mean, linear([[0, 0, 1], [0, 0, 0], [0, 1, 0], [1, 0, 0]])), (3, 8, 8)
    )

    shutil.copytree(OUT / "colours", OUT / "untidy")
    whole = (OUT / "untidy/red/0.jpg").read_bytes()
    (OUT / "untidy/red/0.jpg").write_bytes(whole[:-12])
    exif = Image.Exif()
    exif[0x0112] = 6
    save_image(OUT / "untidy/red/turned.jpg", np.full((8, 8, 3), (200, 0, 0)), exif=exif)


def save_vectors(name, latents, labels, predictions=None):
    arrays = {"latents": np.array(latents, dtype=np.float32), "labels": np.array(labels)}
    np.savez(OUT / name, **arrays, **({} if predictions is None else {"predictions": np.array(predictions)}))


def blobs(count, classes, dimensions):
    labels = np.sort(np.arange(count) % classes)
    centres = 6 * np.random.default_rng(1).normal(size=(classes, dimensions))
    return centres[labels] + RANDOM.normal(size=(count, dimensions)), labels, labels


def vectors():
    save_vectors("worked-train.npz", [[0, 0], [2, 0], [0, 4], [0, 8]], ["A", "A", "B", "B"])
    save_vectors("worked-test.npz", [[4, 4], [1, 1], [0, 0]], ["A", "A", "B"])
    save_vectors(
        "nan-test.npz", [[4, 4], [np.nan, 0], [1, 1], [0, np.inf], [0, 0]], ["A", "A", "A", "B", "B"]
    )
    save_vectors("equal.npz", np.ones((20, 4)), np.arange(20) % 2, np.zeros(20, int))
    save_vectors("flat.npz", [[0], [1], [5], [6]], [0, 0, 1, 1], [0, 0, 1, 1])
    save_vectors("one-class.npz", RANDOM.normal(size=(30, 4)), np.zeros(30, int), np.zeros(30, int))
    save_vectors("twins-train.npz", [[0, 0], [0, 0], [5, 0], [9, 9]], [0, 1, 1, 2], [0, 1, 1, 1])
    save_vectors("twins-test.npz", [[0, 1], [6, 0], [9, 8]], [0, 1, 2], [0, 1, 2])
    save_vectors("sorted.npz", *blobs(120_000, 6, 4))
    save_vectors("many-train.npz", *blobs(20_000, 1000, 16))
    save_vectors("many-test.npz", *blobs(5_000, 1000, 16))
    names = np.array(["<b>bold</b>", '=cmd|"x",y', "../up", "R&D 猫"])
    np.savez(OUT / "odd-names.npz", latents=blobs(80, 4, 3)[0], labels=names[blobs(80, 4, 3)[1]])
    (OUT / "odd-names.txt").write_text("\n".join(["../up", ".hidden/x", "=1+1", "Same", "same", *"vwxyz"]))


def named_vectors():
    points = np.array([[0, 0], [2, 0], [0, 4], [0, 8], [9, 9], [9, 7]], dtype=np.float32)
    np.savez(OUT / "pets.npz", latents=points, labels=[0, 0, 1, 1, 2, 2], class_names=["cat", "dog", "fox"])
    np.savez(OUT / "two-pets.npz", latents=points[2:], labels=[0, 0, 1, 1], class_names=["dog", "fox"])
    np.savez(OUT / "splits.npz", x_train=points, y_train=[0, 0, 1, 1, 2, 2], x_test=points[:2], y_test=[0, 0])
    (OUT / "reversed.txt").write_text("red\ngreen\nblue\n")


def read_sample(split):
    def read(kind, offset):
        return np.frombuffer(
            gzip.decompress((SAMPLE / f"{split}-{kind}-ubyte.gz").read_bytes()), np.uint8, offset=offset
        )

    return read("images-idx3", 16).reshape(-1, 1, 28, 28), read("labels-idx1", 8)


def sample_scores():
    extra = {"latentlens.json": ""}
    model = torch.jit.load(SAMPLE / "lenet5.pt", _extra_files=extra)
    steps = json.loads(extra["latentlens.json"])["preprocessing"]
    mean, deviation = steps["mean"][0], steps["std"][0]
    (train_images, train_labels), (test_images, labels) = read_sample("train"), read_sample("test")
    with torch.no_grad():
        train, test = (
            model((torch.tensor(x) / 255 - mean) / deviation).double().numpy()
            for x in (train_images, test_images)
        )
    centroids = np.stack([train[train_labels == k].mean(0) for k in range(10)])
    distances = np.linalg.norm(test - centroids[labels], axis=1)
    wrong = test.argmax(1) != labels
    gini = 1 - torch.tensor(test).softmax(1).square().sum(1).numpy()
    ranks = np.flatnonzero(wrong[np.argsort(-gini, kind="stable")]) + 1
    own = np.flatnonzero(train_labels == labels[0])
    scores = {
        "accuracy": 1 - wrong.mean(),
        "per_class": [distances[labels == k].mean() for k in range(10)],
        "gini_apfd": 1 - ranks.mean() / len(test) + 1 / (2 * len(test)),
        "first_nearest": str(own[cKDTree(train[own]).query(test[0])[1]]),
        "first_probability": torch.tensor(test[0]).softmax(0).max().item(),
        "errors": int(wrong.sum()),
    }
    (OUT / "sample.json").write_text(json.dumps(scores))
    np.savez(OUT / "few.npz", images=test_images[:40, 0], labels=labels[:40])
    np.savez(OUT / "shifted.npz", images=test_images[:200, 0], labels=labels[:200] + 1)


def slow_model():
    torch.manual_seed(0)
    wide = [nn.Conv2d(1, 96, 3), nn.ReLU(), nn.Conv2d(96, 96, 3), nn.ReLU()]
    save_model(
        "slow.pt", nn.Sequential(*wide, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(96, 10)), (1, 28, 28)
    )


def comma_locale():
    """A locale with decimal commas, built from nothing, since a machine may have no such locale."""
    folder = OUT / "locales"
    folder.mkdir()
    characters = "".join(f"<U{code:04X}> /x{code:02x}\n" for code in range(128))
    (folder / "map").write_text(
        f"<code_set_name> ANSI_X3.4-1968\n<escape_char> /\nCHARMAP\n{characters}END CHARMAP\n"
    )
    (folder / "source").write_text(
        'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n'
    )
    subprocess.run(
        ["localedef", "-c", "-f", folder / "map", "-i", folder / "source", folder / "de_DE"],
        capture_output=True,
    )


shutil.rmtree(OUT, ignore_errors=True)
OUT.mkdir(parents=True)
for step in (
    numbered_folders,
    colour_folders,
    vectors,
    named_vectors,
    sample_scores,
    slow_model,
    comma_locale,
):
    step()
