"""Plants faults in the photographs, and measures what diagnose finds, beside cleanlab."""

import csv
import io
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from cleanlab.filter import find_label_issues
from diagnosed_projects import Bench, listed, problems_of
from PIL import Image, ImageFilter
from processes import arguments, lenet_inputs, verdict
from scipy.stats import binomtest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

# Northcutt, Athalye and Mueller (2021), as people confirmed them.
MNIST_ERRORS = [947, 1621, 1901, 2130, 2462, 2597, 2654, 3520, 3558, 5937, 6651, 6783, 8527, 9679, 9729]


def underexposed(image: Image.Image) -> Image.Image:
    """With a sensor's noise. Darkness alone hardly troubles these models."""
    noise = np.random.default_rng(0).normal(0, 5, (image.height, image.width, 3))
    return Image.fromarray((0.1 * np.asarray(image) + noise).clip(0, 255).astype(np.uint8))


CONDITIONS: dict[str, Callable[[Image.Image], Image.Image]] = {
    "dark": underexposed,
    "blurred": lambda image: image.filter(ImageFilter.GaussianBlur(5)),
    "tinted": lambda image: Image.blend(image, Image.new("RGB", image.size, (255, 90, 0)), 0.88),
}
NAMES = ("clothing", "grocery")


def weak_classes(bench: Bench) -> None:
    for name in NAMES:
        test, classes = bench.sets[name]["test"], bench.analyses[name].result["classes"]
        predictions = test.logits.argmax(1)
        accuracy = (predictions == test.labels).mean()
        found = problems_of(bench.verb("diagnose", bench.project(name)).result, "weak-class", "test")
        rivals = {classes.index(one["class"]): classes.index(one["rival"]) for one in found}
        weak = named = blamed = 0
        for label in range(len(classes)):
            taken = np.bincount(predictions[test.labels == label], minlength=len(classes))
            right, count, taken[label] = taken[label], taken.sum(), 0
            is_weak = binomtest(right, count).proportion_ci(method="wilson").high < accuracy
            weak += is_weak
            named += is_weak and label in rivals and taken[rivals[label]] == taken.max()
            blamed += label in rivals and right / count > accuracy
        figures = bench.analyses[name].result["sets"]["test"]["per_class"]
        errors = [1 - one["accuracy"] for one in figures]
        follows = {
            key: np.corrcoef([one[key] for one in figures], errors)[0, 1] for key in ("overlap", "lscd")
        }
        print(
            f"{name}: overlap's r with errors is {follows['overlap']:.2f}, and LSCD's {follows['lscd']:.2f}"
        )
        met = verdict(named == weak and not blamed)
        print(
            f"{name}: {named} of {weak} weak classes named with their rival, {blamed} good ones blamed: {met}"
        )


def precision_at_ten(diagnosis: Any, label: str, planted: set[str]) -> float:
    slices = [one for one in problems_of(diagnosis, "slice") if one["class"] == label]
    return len(planted & set(slices[0]["samples"][:10])) / 10 if slices else 0


def is_effective(wrong: np.ndarray, planted: np.ndarray, rest: np.ndarray) -> bool:
    return bool(planted.sum() >= 10 and wrong[planted].mean() >= wrong[rest].mean() + 0.3)


def withheld_products(bench: Bench) -> None:
    train, test = bench.sets["grocery"]["train"], bench.sets["grocery"]["test"]
    products = {}
    for split in ("train", "test"):
        with (bench.photos / f"grocery/{split}.csv").open() as table:
            by_file = {row["file"]: row["product"] for row in csv.DictReader(table)}
        products[split] = np.array([by_file[key] for key in bench.sets["grocery"][split].keys])
    scores = []
    for product in np.unique(products["test"]):
        planted = products["test"] == product
        label = test.labels[planted][0]
        if len(set(products["test"][test.labels == label])) < 3:
            continue
        kept = products["train"] != product
        head = LogisticRegression(C=0.1, max_iter=300).fit(train.features[kept], train.labels[kept])
        logits = head.decision_function(test.features)
        if not is_effective(logits.argmax(1) != test.labels, planted, (test.labels == label) & ~planted):
            continue
        seen = train.features[kept]
        diagnosis = bench.diagnose_vectors(
            train={
                "latents": seen,
                "labels": train.labels[kept],
                "predictions": head.decision_function(seen),
            },
            test={"latents": test.features, "labels": test.labels, "predictions": logits},
        )
        scores.append(precision_at_ten(diagnosis, str(label), {str(row) for row in np.flatnonzero(planted)}))
    mean = np.mean(scores)
    print(f"Withheld products: precision at 10 of {mean:.2f} {scores}: {verdict(mean >= 0.9)}")


def planted_conditions(bench: Bench, name: str) -> None:
    """A third of one of the four largest classes is changed. The others stay."""
    test, classes = bench.sets[name]["test"], bench.analyses[name].result["classes"]
    scores: dict[str, list[float]] = {condition: [] for condition in CONDITIONS}
    for label in np.argsort(-np.bincount(test.labels))[:4]:
        rows = np.random.default_rng(100 + label).permutation(np.flatnonzero(test.labels == label))
        planted = np.isin(np.arange(len(test.keys)), rows[: len(rows) // 3])
        keys = [f"{classes[own]}/{row}.png" for row, own in enumerate(test.labels)]
        for condition, change in CONDITIONS.items():
            folder = bench.fresh("planted")
            for row, key in enumerate(keys):
                (folder / key).parent.mkdir(parents=True, exist_ok=True)
                if planted[row]:
                    change(Image.open(bench.image(name, "test", row)).convert("RGB")).save(folder / key)
                else:
                    shutil.copy(bench.image(name, "test", row), folder / key)
            diagnosis = bench.diagnose_beside(name, folder, "--remove", "test")
            bench.verb(
                "export", bench.scratch / "copy", "--set", "new", "--errors", "--out", folder / "wrong.csv"
            )
            with (folder / "wrong.csv").open() as table:
                wrong = np.isin(keys, [row["sample"] for row in csv.DictReader(table)])
            if is_effective(wrong, planted, (test.labels == label) & ~planted):
                changed = {keys[row] for row in np.flatnonzero(planted)}
                scores[condition].append(precision_at_ten(diagnosis, classes[label], changed))
    mean = np.mean([score for some in scores.values() for score in some])
    print(f"{name}, planted conditions: precision at 10 of {mean:.2f} {scores}: {verdict(mean >= 0.85)}")


def shuffled_errors(bench: Bench, name: str, runs: int = 30) -> None:
    train, test = bench.sets[name]["train"], bench.sets[name]["test"]
    shown = 0
    for seed in range(runs):
        random, predictions = np.random.default_rng(seed), test.logits.argmax(1)
        for label in np.unique(test.labels):
            predictions[test.labels == label] = random.permutation(predictions[test.labels == label])
        diagnosis = bench.diagnose_vectors(
            train={"latents": train.features, "labels": train.labels, "predictions": train.logits.argmax(1)},
            test={"latents": test.features, "labels": test.labels, "predictions": predictions},
        )
        shown += bool(problems_of(diagnosis, "slice"))
    print(f"{name}, errors shuffled: {shown} of {runs} runs show a slice: {verdict(10 * shown <= runs)}")


def f1(found: np.ndarray, planted: np.ndarray) -> float:
    return float(2 * (found & planted).sum() / (found.sum() + planted.sum()))


def label_errors(bench: Bench, name: str, seed: int) -> np.ndarray:
    """Ours and cleanlab's F1, in training and test. The last layer learns the wrong labels."""
    random = np.random.default_rng(seed)
    train, test = bench.sets[name]["train"], bench.sets[name]["test"]
    features, true = np.vstack([train.features, test.features]), np.concatenate([train.labels, test.labels])
    classes, is_test = true.max() + 1, np.arange(len(true)) >= len(train.labels)
    planted = random.random(len(true)) < 0.05
    labels = np.where(planted, (true + random.integers(1, classes, len(true))) % classes, true)
    probe = LogisticRegression(C=0.1, max_iter=500)
    logits = probe.fit(features[~is_test], labels[~is_test]).decision_function(features)
    parts = {"train": ~is_test, "test": is_test}
    diagnosis = bench.diagnose_vectors(
        **{
            split: {"latents": features[part], "labels": labels[part], "predictions": logits[part]}
            for split, part in parts.items()
        }
    )
    theirs = find_label_issues(
        labels, cross_val_predict(probe, features, labels, method="predict_proba"), n_jobs=1
    )
    ours = [
        np.isin(np.arange(part.sum()), [int(key) for key in listed(diagnosis, "label-errors", split)])
        for split, part in parts.items()
    ]
    return np.array(
        [
            [f1(found, planted[part]) for found, part in zip(ours, parts.values(), strict=True)],
            [f1(theirs[part], planted[part]) for part in parts.values()],
        ]
    )


def planted_labels(bench: Bench) -> None:
    results = {
        name: np.mean([label_errors(bench, name, seed) for seed in range(10, 18)], 0) for name in NAMES
    }
    for name, (ours, theirs) in results.items():
        print(
            f"{name}, 5% wrong labels: F1 in training and test {ours.round(2)}, cleanlab's {theirs.round(2)}"
        )
    mean = np.mean([ours for ours, _ in results.values()], 0)
    print(f"The mean of both is {mean.round(2)}: {verdict(mean.min() >= 0.8)}")


def mnist_labels(bench: Bench, data: Path) -> None:
    model, mean, deviation, train, test = lenet_inputs(data)
    project = bench.project("mnist")
    bench.verb(
        "analyze",
        project,
        "--model",
        model,
        "--mean",
        mean,
        "--std",
        deviation,
        "--train",
        train,
        "--test",
        test,
    )
    diagnosis = bench.verb("diagnose", project).result
    lists = {
        "doubtful": listed(diagnosis, "label-errors", "test"),
        "unlikely": diagnosis["sets"]["test"]["unlikely_labels"],
    }
    for name, keys in lists.items():
        places = [place + 1 for place, key in enumerate(keys) if int(key) in MNIST_ERRORS]
        print(f"MNIST: {len(places)} of 15 confirmed errors among {len(keys)} {name} labels, at {places}")


def copy_of(image: Image.Image, kind: int, random: np.random.Generator) -> bytes:
    if kind == 1:
        scale = random.choice([0.6, 0.75, 1.5])
        image = image.resize((int(scale * image.width), int(scale * image.height)), Image.Resampling.BILINEAR)
    if kind == 2:
        left, top, right, bottom = random.uniform(0, 0.08, 4) * (
            image.width,
            image.height,
            image.width,
            image.height,
        )
        image = image.crop((int(left), int(top), image.width - int(right), image.height - int(bottom)))
    saved = io.BytesIO()
    image.save(saved, "JPEG", quality=int(random.integers(40, 80) if kind == 0 else 85))
    return saved.getvalue()


def near_duplicates(bench: Bench, name: str) -> None:
    random, folder = np.random.default_rng(7), bench.fresh("copies")
    folder.mkdir()
    for row in range(len(bench.sets[name]["test"].keys)):
        shutil.copy(bench.image(name, "test", row), folder / f"own-{row}.jpg")
    for number, row in enumerate(random.choice(len(bench.sets[name]["train"].keys), 30, replace=False)):
        original = Image.open(bench.image(name, "train", row)).convert("RGB")
        (folder / f"copy-{number}.jpg").write_bytes(copy_of(original, number % 3, random))
    keys = listed(bench.diagnose_beside(name, folder), "near-duplicates")
    found = sum(key.startswith("copy") for key in keys)
    met = verdict(found >= 27 and len(keys) - found <= 2)
    print(f"{name}: {found} of 30 copies found, and {len(keys) - found} other images: {met}")


def unlabelled_sets(bench: Bench) -> None:
    """Each of the garments' two held-out sets loses its labels in turn, and the other is the reference."""
    for split, source in (("val", "validation"), ("test", "test")):
        folder, own = bench.fresh("unlabelled"), bench.sets["clothing"][split]
        folder.mkdir()
        for row, key in enumerate(own.keys):
            shutil.copy(bench.photos / "clothing" / source / key, folder / f"garment-{row}.jpg")
        alone = bench.diagnose_beside("clothing", folder, "--remove", split)
        true, estimate = (
            (own.logits.argmax(1) == own.labels).mean(),
            alone["sets"]["new"]["estimated_accuracy"],
        )
        drifts = bool(problems_of(alone, "drift"))
        for row in np.random.default_rng(0).choice(
            len(bench.sets["grocery"]["test"].keys), 100, replace=False
        ):
            shutil.copy(bench.image("grocery", "test", row), folder / f"grocery-{row}.jpg")
        keys = listed(bench.diagnose_beside("clothing", folder, "--remove", split), "drift")
        found = sum(key.startswith("grocery") for key in keys)
        met = verdict(not drifts and abs(true - estimate) <= 0.06 and found >= 85)
        print(f"Unlabelled {split}: drift {drifts}, accuracy {true:.3f}, estimated {estimate:.3f}")
        print(f"  With 100 groceries, {found} are among the {len(keys)} listed: {met}")


def speed(bench: Bench) -> None:
    project = bench.fresh("cold")
    flags = ("--model", bench.model("grocery"), "--train", bench.photos / "grocery")
    seconds = bench.verb("analyze", project, *flags).result["seconds"]
    met = verdict(seconds["diagnosis"] < seconds["extract"] / 10)
    print(f"Groceries: {seconds['diagnosis']:.2f} s beside {seconds['extract']:.1f} s to extract: {met}")
    one, two = (bench.verb("diagnose", project, "--threads", threads) for threads in (1, 2))
    print(f"Again: {two.seconds:.2f} s. One thread and two agree: {verdict(one.result == two.result)}")
    train, start = bench.sets["grocery"]["train"], time.perf_counter()
    probe = LogisticRegression(C=0.1, max_iter=500)
    features = np.vstack([train.features, bench.sets["grocery"]["test"].features])
    labels = np.concatenate([train.labels, bench.sets["grocery"]["test"].labels])
    find_label_issues(labels, cross_val_predict(probe, features, labels, method="predict_proba"), n_jobs=1)
    print(f"cleanlab with scikit-learn's probe, for the labels alone: {time.perf_counter() - start:.1f} s")


def growth(bench: Bench) -> None:
    for count, classes in ((10_000, 40), (100_000, 40), (10_000, 400)):
        random = np.random.default_rng(0)
        centres = random.normal(size=(classes, 256)).astype(np.float32)
        sets = {}
        for split, rows in (("train", count * 3 // 4), ("test", count // 4)):
            labels = random.integers(0, classes, rows)
            latents = centres[labels] + 4.5 * random.standard_normal((rows, 256), np.float32)
            sets[split] = {"latents": latents, "labels": labels, "predictions": latents @ centres.T / 20}
        timed = bench.verb("diagnose", bench.project_of_vectors(**sets))
        print(f"{count:,} vectors of {classes} classes: {timed.seconds:.2f} s")


def main() -> None:
    options = arguments(__doc__)
    if not options.data:
        print("This needs the photographs of the reference data.")
        return
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options.build, options.data, Path(scratch))
        weak_classes(bench)
        withheld_products(bench)
        for name in NAMES:
            planted_conditions(bench, name)
            shuffled_errors(bench, name)
            near_duplicates(bench, name)
        planted_labels(bench)
        mnist_labels(bench, options.data)
        unlabelled_sets(bench)
        speed(bench)
        growth(bench)


if __name__ == "__main__":
    main()
