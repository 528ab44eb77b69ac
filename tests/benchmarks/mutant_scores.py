"""Scores 40 mutants' stored vectors by LSCD and DSC, beside SciPy's k-d tree and dnn-tip."""

import contextlib
import io
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from dnn_tip import surprise
from processes import ROOT, THREADS, arguments, fastest, run
from scipy.spatial import cKDTree
from torch.nn import functional

sys.path.append(str(ROOT / "tests/core/metrics"))
from make_logits import read_idx

MUTANTS = 40
# The paper's campaigns have about this many corner cases each.
HARD_ROWS = 14_000
PEER_MUTANTS = 4
DNN_TIP_ROWS = 2_000
Arrays = dict[str, np.ndarray]


def load(data: Path | None) -> tuple[list[torch.Tensor], Arrays, Arrays]:
    """LeNet-5's weights and biases in turn, and each set's normalised images and labels."""
    if data and data.exists():
        model, folder, test, mean, deviation = data / "models/mnist_lenet5.pt", data / "mnist", "t10k", 0.1307, 0.3081
    else:
        folder = ROOT / "resources/sample"
        model, test, mean, deviation = folder / "lenet5.pt", "test", 0.2860, 0.3530
    images, labels = {}, {}
    for name, split in (("train", "train"), ("test", test)):
        pixels, labels[name] = read_idx(folder / f"{split}-images-idx3-ubyte.gz")
        images[name] = pixels.reshape(-1, 1, 28, 28).astype(np.float32) / 255
    random = np.random.default_rng(0)
    for level in (0.3, 0.4, 0.5):
        rows = random.integers(len(labels["test"]), size=HARD_ROWS)
        noise = level * random.standard_normal((HARD_ROWS, 1, 28, 28), np.float32)
        images[f"noise-{level}"] = np.clip(images["test"][rows] + noise, 0, 1)
        labels[f"noise-{level}"] = labels["test"][rows]
    weights = [tensor.detach() for tensor in torch.jit.load(model).parameters()]
    return weights, {name: (pixels - mean) / deviation for name, pixels in images.items()}, labels


def convolved(weights: list[torch.Tensor], images: np.ndarray) -> torch.Tensor:
    batches = []
    for values in torch.from_numpy(images).split(500):
        for layer in (0, 2):
            values = functional.avg_pool2d(functional.conv2d(values, *weights[layer : layer + 2]).relu(), 2)
        batches.append(values.flatten(1))
    return torch.cat(batches)


def logits(weights: list[torch.Tensor], features: dict[str, torch.Tensor], strength: float) -> Arrays:
    """With Gaussian noise on the dense layers."""
    dense = [tensor + strength * tensor.std() * torch.randn_like(tensor) for tensor in weights[4:]]
    result = {}
    for name, values in features.items():
        for layer in (0, 2):
            values = functional.linear(values, *dense[layer : layer + 2]).relu()
        result[name] = functional.linear(values, *dense[4:]).numpy()
    return result


def scipy_scores(model: Arrays, labels: Arrays) -> dict[str, tuple[float, float]]:
    """Each set's LSCD and DSC, with the trees built once for all sets."""
    train, trained = model["train"].astype(float), model["train"].argmax(1)
    centroids = np.array([train[labels["train"] == label].mean(0) for label in range(10)])
    trees = {c: (cKDTree(train[trained == c]), cKDTree(train[trained != c])) for c in np.unique(trained)}
    scores = {}
    for name in list(model)[1:]:
        distances = np.linalg.norm(model[name] - centroids[labels[name]], axis=1)
        surprises = []
        for predicted, (own, others) in trees.items():
            near, rows = own.query(model[name][model[name].argmax(1) == predicted], workers=THREADS)
            anchors, places = np.unique(rows, return_inverse=True)
            surprises.append(near / others.query(own.data[anchors], workers=THREADS)[0][places])
        values = np.concatenate(surprises)
        scores[name] = (
            float(np.mean([distances[labels[name] == label].mean() for label in range(10)])),
            len(np.unique(np.ceil(values[values <= 2] * 500))) / 1000,
        )
    return scores


def dnn_tip_seconds_per_row(model: Arrays) -> float:
    rows = model["test"][:DNN_TIP_ROWS]
    start = time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        surprise.DSA(model["train"], model["train"].argmax(1))(rows, rows.argmax(1))
    return (time.perf_counter() - start) / len(rows)


def main() -> None:
    options = arguments(__doc__)
    program = options.build / "bin/latentlens"
    torch.manual_seed(0)
    weights, images, labels = load(options.data)
    features = {name: convolved(weights, pixels) for name, pixels in images.items()}
    mutants = {f"m{index:02}": logits(weights, features, 0.02 * (index + 1)) for index in range(MUTANTS)}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "mutants").mkdir()
        for name, model in mutants.items():
            np.savez(folder / "mutants" / name, **model)
        for name, vectors in logits(weights, features, 0).items():
            np.savez(folder / f"{name}.npz", latents=vectors, labels=labels[name], predictions=vectors.argmax(1))
        project = ["--project", folder / "project", "--json"]
        sets = [f"--set={name}={folder / name}.npz" for name in list(labels)[1:]]
        run(program, "analyze", "--train", folder / "train.npz", *sets, *project)
        run(program, "mutate", "--mutants", folder / "mutants", *project)
        ours = fastest([run(program, "correlate", *project) for _ in range(2)])

    sampled = list(mutants)[:: MUTANTS // PEER_MUTANTS]
    start = time.perf_counter()
    theirs = {name: scipy_scores(mutants[name], labels) for name in sampled}
    scipy_seconds = (time.perf_counter() - start) * MUTANTS / len(sampled)
    found = {name: mutant["sets"] for name, mutant in zip(mutants, ours.result["mutants"], strict=True)}
    gaps = np.max(
        [
            (abs(found[name][key]["lscd"] - lscd), abs(found[name][key]["dsc"] - dsc))
            for name in sampled
            for key, (lscd, dsc) in theirs[name].items()
        ],
        axis=0,
    )
    rows = sum(len(values) for values in list(labels.values())[1:])
    dnn_tip_seconds = dnn_tip_seconds_per_row(mutants[sampled[0]]) * rows * MUTANTS
    seconds = ours.result["seconds"]
    print(f"{MUTANTS} mutants, each with {rows:,} rows against {len(labels['train']):,}, on {THREADS} threads")
    print(
        f"Ours, the whole process  {ours.seconds:8.1f} s  (reading {seconds['read']:.2f} s, "
        f"LSCD {seconds['lscd']:.2f} s, DSC {seconds['dsc']:.2f} s)"
    )
    for peer, time_taken, basis in (
        ("NumPy and SciPy", scipy_seconds, f"{len(sampled)} mutants"),
        ("dnn-tip, DSA alone", dnn_tip_seconds, f"{DNN_TIP_ROWS:,} rows"),
    ):
        print(f"{peer:<25}{time_taken:8.1f} s  (scaled from {basis}), {time_taken / ours.seconds:.0f} times ours")
    print(f"Largest gap to SciPy: LSCD {gaps[0]:.0e}, DSC {gaps[1]:.0e}")


if __name__ == "__main__":
    main()
