"""Tables and arrays through analyze and compare, held to NumPy, SciPy and scikit-learn."""

import csv
import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
from scipy.special import logsumexp
from scipy.stats import multivariate_normal

PROGRAM = Path(sys.argv.pop(1))
SCRATCH = tempfile.TemporaryDirectory()
WORK = Path(SCRATCH.name)
SORTED = np.arange(60) // 20


def verb(*words):
    done = subprocess.run(
        [PROGRAM, *map(str, words), "--json"], cwd=WORK, capture_output=True, text=True, env={"HOME": WORK}
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def refusal(*words):
    done = subprocess.run([PROGRAM, *words], cwd=WORK, capture_output=True, text=True, env={"HOME": WORK})
    assert done.returncode == 2, done.stdout
    return done.stderr


def write_table(name, **columns):
    with (WORK / name).open("w", newline="") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])


def blobs(labels, seed, dimensions=2):
    return 3 * np.asarray(labels)[:, None] + np.random.RandomState(seed).normal(
        size=(len(labels), dimensions)
    )


def lscd(vectors, labels, training):
    return np.mean(
        [
            np.linalg.norm(vectors[labels == label] - training[labels == label].mean(0), axis=1).mean()
            for label in np.unique(labels)
        ]
    )


class RolesTest(unittest.TestCase):
    def test_held_out_rows_are_a_set_of_their_own(self):
        labels = np.arange(30) % 3
        parts = {name: blobs(labels, seed) for seed, name in enumerate(("train", "test", "holdout"))}
        for names in (("train", "holdout"), ("train", "test", "holdout")):
            rows = np.concatenate([parts[name] for name in names])
            write_table(
                "all.csv",
                split=np.repeat(names, 30),
                label=np.tile(labels, len(names)),
                z0=rows[:, 0],
                z1=rows[:, 1],
            )
            np.savez(
                WORK / "all.npz",
                **{f"x_{name}": parts[name] for name in names},
                **{f"y_{name}": labels for name in names},
            )
            for file in ("all.csv", "all.npz"):
                with self.subTest(file=file, names=names):
                    sets = verb("analyze", "--train", file)["sets"]
                    self.assertEqual(
                        {name: one["count"] for name, one in sets.items()}, dict.fromkeys(names, 30)
                    )
                    expected = lscd(parts["holdout"], labels, parts["train"])
                    self.assertAlmostEqual(sets["holdout"]["lscd"], expected, places=5)

    def write_split(self, name, cells):
        rows = blobs(SORTED, 0)
        write_table("split.csv", **{name: np.tile(cells, 20)}, label=SORTED, z0=rows[:, 0], z1=rows[:, 1])

    def test_other_ways_to_mark_a_split(self):
        for name, cells, other in (
            ("is_valid", [False, False, True], "val"),
            ("is_holdout", [0, 0, 1], "holdout"),
            ("is_training_image", [1, 1, 0], "test"),
            ("test", [0, 0, 1], "test"),
            ("data_split", ["train", "train", "external"], "external"),
            ("phase", ["train", "train", "final"], "final"),
        ):
            with self.subTest(name):
                self.write_split(name, cells)
                sets = verb("analyze", "--train", "split.csv")["sets"]
                self.assertEqual({key: one["count"] for key, one in sets.items()}, {"train": 40, other: 20})
        self.write_split("split", ["train_a", "train_a", "train_holdout"])
        self.assertIn("several sets", refusal("analyze", "--train", "split.csv"))

    def test_rows_without_a_split_do_not_vanish(self):
        self.write_split("split", ["train", "test", ""])
        self.assertIn(
            "blank split", refusal("analyze", "--train", "split.csv/train", "--test", "split.csv/test")
        )

    def test_ids_that_repeat(self):
        rows, ids = blobs(SORTED, 0), 1000 * (np.arange(60) // 2)
        for name in ("patient_nbr", "SK_ID_CURR", "studyuid", "id1", "accession"):
            write_table("ids.csv", mass=rows[:, 0], **{name: ids}, girth=rows[:, 1], label=SORTED)
            result = verb("analyze", "--train", "ids.csv")
            self.assertAlmostEqual(result["sets"]["train"]["lscd"], lscd(rows, SORTED, rows), 5, name)
        write_table("ids.csv", mass=rows[:, 0], tag=ids, girth=rows[:, 1], label=SORTED)
        self.assertIn("may hold ids", refusal("analyze", "--train", "ids.csv"))

    def test_an_id_is_no_part_of_the_vector(self):
        rows = blobs(SORTED, 0)
        write_table(
            "ids.csv", mass=rows[:, 0], patient_id=1000 * np.arange(60) + 7, girth=rows[:, 1], label=SORTED
        )
        result = verb("analyze", "--train", "ids.csv")
        self.assertAlmostEqual(result["sets"]["train"]["lscd"], lscd(rows, SORTED, rows), places=5)


def wrong_at(labels, rows):
    return np.where(np.isin(np.arange(len(labels)), rows), (labels + 1) % 3, labels)


class PairingTest(unittest.TestCase):
    def compare(self, labels, order, *flags, ids=None, extension="npz"):
        """The earlier model fails on samples 0 and 1, and the later one on 1, 2 and 3."""
        projects = []
        for seed, (errors, rows) in enumerate((([0, 1], np.arange(60)), ([1, 2, 3], order))):
            projects.append(Path(tempfile.mkdtemp(dir=WORK)) / "project")
            vectors, guesses = blobs(labels, seed)[rows], wrong_at(labels, errors)[rows]
            named = {} if ids is None else {"id": ids[rows]}
            if extension == "npz":
                np.savez(
                    WORK / "side.npz", latents=vectors, labels=labels[rows], predictions=guesses, **named
                )
            else:
                write_table(
                    "side.csv",
                    **named,
                    label=labels[rows],
                    prediction=guesses,
                    z0=vectors[:, 0],
                    z1=vectors[:, 1],
                )
            verb("analyze", "--train", f"side.{extension}", "--project", projects[-1])
        return verb("compare", *projects, *flags)["sets"]["train"]

    def counts(self, *arguments):
        result = self.compare(*arguments)
        return result["paired"], result["broken"], result["fixed"]

    def test_ids_that_were_counted_afresh_prove_nothing(self):
        self.assertEqual(self.compare(SORTED, np.arange(60), ids=np.arange(60), extension="csv")["paired"], 0)

    def test_rows_are_paired_by_their_ids(self):
        order = np.random.RandomState(0).permutation(60)
        for extension in ("csv", "npz"):
            for ids in (np.arange(60), np.array([f"scan {row}" for row in range(60)])):
                with self.subTest(extension=extension, ids=ids.dtype):
                    result = self.compare(SORTED, order, ids=ids, extension=extension)
                    self.assertEqual((result["paired"], result["broken"], result["fixed"]), (60, 2, 1))
                    (fixed,) = result["newly_fixed"]
                    self.assertEqual((fixed["id"], int(fixed["sample"])), (str(ids[0]), order.argmin()))

    def test_the_same_irregular_labels_show_the_order(self):
        self.assertEqual(self.counts(np.random.RandomState(0).permutation(SORTED), np.arange(60)), (60, 2, 1))

    def test_regular_labels_show_nothing(self):
        for labels in (SORTED, np.arange(60) % 3):
            self.assertEqual(self.counts(labels, np.arange(60)), (0, None, None))
            self.assertEqual(self.counts(labels, np.arange(60), "--same-order"), (60, 2, 1))

    def test_an_order_that_the_labels_contradict_is_never_used(self):
        order = np.random.RandomState(0).permutation(60)
        self.assertEqual(self.counts(SORTED, order, "--same-order"), (0, None, None))


def shrunk(rows):
    """Oracle Approximating Shrinkage, from the whole covariance."""
    count, dimensions = rows.shape
    sample = np.cov(rows.T, bias=True)
    squares, mean = np.mean(sample**2), np.trace(sample) / dimensions
    share = min((squares + mean**2) / ((count + 1) * (squares - mean**2 / dimensions)), 1)
    return (1 - share) * sample + share * mean * np.eye(dimensions)


class ScoresTest(unittest.TestCase):
    def test_surprise_from_few_rows(self):
        scales = np.linspace(0.2, 3, 64)
        test = (blobs(np.zeros(10), 1, 64) * scales).astype(np.float32)
        np.savez(WORK / "test.npz", latents=test, labels=np.zeros(10))
        # The mean MDSA by scikit-learn 1.9.1: OAS for few rows, and EmpiricalCovariance for many.
        for count, pinned in ((20, 74.8271), (70, 67.7716), (500, 73.6024)):
            with self.subTest(count):
                rows = (blobs(np.zeros(count), 0, 64) * scales).astype(np.float32)
                np.savez(WORK / "train.npz", latents=rows, labels=np.zeros(count))
                flags = ("--train", "train.npz", "--test", "test.npz", "--metrics", "mdsa,lsa")
                result = verb("analyze", *flags)["sets"]["test"]
                self.assertAlmostEqual(result["mdsa"]["mean"], pinned, places=3)
                covariance = shrunk(rows) * count / (count - 1) if count < 500 else np.cov(rows.T)
                kernel = multivariate_normal(cov=covariance * count ** (-2 / 68))
                surprise = np.log(count) - logsumexp(kernel.logpdf(test[:, None] - rows), axis=1)
                self.assertAlmostEqual(result["lsa"]["mean"], surprise.mean(), places=3)

    def test_margin_orders_tests_without_their_labels(self):
        logits = np.random.RandomState(0).normal(size=(60, 3)).astype(np.float32) + np.eye(3)[SORTED]
        np.savez(WORK / "logits.npz", latents=logits, labels=SORTED, predictions=logits.argmax(1))
        result = verb("analyze", "--train", "logits.npz", "--metrics", "margin")["sets"]["train"]["margin"]
        margins = np.diff(np.sort(logits)[:, -2:]).ravel()
        ranks = 1 + np.flatnonzero((logits.argmax(1) != SORTED)[margins.argsort()])
        self.assertAlmostEqual(result["mean"], margins.mean(), places=5)
        self.assertAlmostEqual(result["apfd"], 1 - ranks.mean() / 60 + 1 / 120)


if __name__ == "__main__":
    unittest.main()
