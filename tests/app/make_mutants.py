"""Writes the vectors of a made-up model and its mutants, and what NumPy and SciPy make of them."""

import json
import sys
from pathlib import Path

import numpy as np
from scipy import stats
from scipy.spatial import cKDTree

OUT = Path(sys.argv[1])
RANDOM = np.random.default_rng(0)
CLASSES = 4
LABELS = {
    name: np.arange(count) % CLASSES for name, count in {"train": 400, "test": 400, "hard": 200}.items()
}
POOLED = ["test", "hard"]
SCORES = ["lscd", "lscd_ratio", "dsc", "accuracy"]
ORIGINAL = {
    name: (
        5 * np.eye(CLASSES)[labels] + (3 if name == "hard" else 1.3) * RANDOM.normal(size=(len(labels), 4))
    )
    for name, labels in LABELS.items()
}


def mutated(strength, scale=1.0, shift=0.0):
    return {
        name: scale * (logits + strength * RANDOM.normal(size=logits.shape)) + shift
        for name, logits in ORIGINAL.items()
    }


def distances(model, name, paper):
    train, labels = model["train"], LABELS["train"]
    used = train.argmax(1) == labels if paper else np.full(len(labels), True)
    centroids = np.array([train[used & (labels == c)].mean(0) for c in range(CLASSES)])
    return np.linalg.norm(model[name] - centroids[LABELS[name]], axis=1)


def by_class(values, name):
    return np.array([values[LABELS[name] == c].mean() for c in range(CLASSES)])


def surprise(model, name):
    train, values = model["train"], np.empty(len(model[name]))
    for c in np.unique(model[name].argmax(1)):
        own, rows = train.argmax(1) == c, model[name].argmax(1) == c
        near, anchors = cKDTree(train[own]).query(model[name][rows])
        values[rows] = near / cKDTree(train[~own]).query(train[own][anchors])[0]
    return values


def coverage(values, buckets, paper):
    if paper:
        return len(np.unique(np.digitize(values, np.linspace(values.min(), values.max(), buckets)))) / buckets
    return len(np.unique(np.ceil(values[values <= 2] * buckets / 2))) / buckets


def figures(model, name, paper):
    killing = model[name].argmax(1) != ORIGINAL[name].argmax(1)
    lscd, values = by_class(distances(model, name, paper), name), surprise(model, name)
    return {
        "mutation_score": killing.mean(),
        "killing_rows": np.flatnonzero(killing).tolist(),
        "class_scores": by_class(killing, name).tolist(),
        "class_lscd": lscd.tolist(),
        "accuracy": np.mean(model[name].argmax(1) == LABELS[name]),
        "lscd": lscd.mean(),
        "lscd_ratio": lscd.mean() / by_class(distances(model, "train", paper), "train").mean(),
        "dsc": coverage(values, 1000, paper),
        "dsc_by_buckets": [coverage(values, buckets, paper) for buckets in range(100, 1001, 100)],
    }


def correlations(points):
    scores = [point["mutation_score"] for point in points]
    found = {score: stats.pearsonr([point[score] for point in points], scores) for score in SCORES}
    by_buckets = np.array([point["dsc_by_buckets"] for point in points]).T
    return {
        score: {"r": one.statistic, "p": one.pvalue, "n": len(points)} for score, one in found.items()
    } | {"dsc_mean": np.mean([stats.pearsonr(column, scores).statistic for column in by_buckets])}


def without_outliers(points):
    table = np.array(
        [[point[key] for key in ("mutation_score", "accuracy", "lscd", "dsc")] for point in points]
    )
    low, high = np.quantile(table, [0.2, 0.8], axis=0)
    inside = (table >= low - 1.5 * (high - low)) & (table <= high + 1.5 * (high - low))
    return [point for point, kept in zip(points, inside.all(1), strict=True) if kept]


def farthest_tenth(mutants):
    """Of each class's correct test samples."""
    away, rows = distances(ORIGINAL, "test", False), []
    for c in range(CLASSES):
        own = np.flatnonzero((LABELS["test"] == c) & (ORIGINAL["test"].argmax(1) == c))
        rows.append(own[np.argsort(away[own])][(np.arange(len(own)) + 0.5) / len(own) >= 0.9])
    chosen = np.concatenate(rows)
    answers = np.array([model["test"].argmax(1)[chosen] for model in mutants.values()])
    return {
        "lscd": np.mean([away[own].mean() for own in rows]),
        "mutation_score": np.mean(answers != LABELS["test"][chosen]),
    }


def main():
    mutants = {f"noise={step}": mutated(0.1 * step, 1 + 0.02 * (step % 3)) for step in range(1, 11)}
    mutants |= {"scale=30": mutated(0.5, 30), "blind=2": mutated(0.5, shift=-99 * np.eye(CLASSES)[2])}
    OUT.mkdir(parents=True, exist_ok=True)
    for title, model in ({"original": ORIGINAL} | mutants).items():
        for name in model:
            model[name] = model[name].astype(np.float32).astype(float)
            arrays = {"latents": model[name].astype(np.float32), "predictions": model[name].argmax(1)}
            if title == "original":
                np.savez(OUT / f"{name}.npz", labels=LABELS[name], **arrays)
                continue
            (OUT / title / name).mkdir(parents=True, exist_ok=True)
            np.save(OUT / title / name / "latents.npy", arrays["latents"])
            np.save(OUT / title / name / "predictions.npy", arrays["predictions"].astype(np.int32))
    np.savez(OUT / "new.npz", **{key: values[:100] for key, values in np.load(OUT / "hard.npz").items()})
    plain = {
        name: {title: figures(model, name, False) for title, model in mutants.items()} for name in POOLED
    }
    sighted = [model for title, model in mutants.items() if title != "blind=2"]
    expected = {
        "figures": plain,
        "pooled": correlations([point for name in POOLED for point in plain[name].values()]),
        "plain": {name: correlations(list(plain[name].values())) for name in POOLED},
        "paper": {
            name: correlations(without_outliers([figures(model, name, True) for model in sighted]))
            for name in POOLED
        },
        "farthest_tenth": farthest_tenth(mutants),
    }
    (OUT / "expected.json").write_text(json.dumps(expected))


main()
