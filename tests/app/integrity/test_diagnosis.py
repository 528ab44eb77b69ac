"""diagnose finds each planted fault, and stays quiet without one."""

import csv
import io
import shutil
import unittest

import numpy as np
import torch
from PIL import Image
from scipy.stats import binomtest
from torch import nn
from workbench import SAMPLE, Workbench

DIMENSIONS = 24


def clusters(seed, each=120, classes=6, noise=1.0):
    """Vectors round one centre a class, with the logits of the best classifier."""
    centres = np.random.default_rng(0).normal(size=(classes, DIMENSIONS)) + 1
    labels = np.arange(each * classes) % classes
    latents = centres[labels] + noise * np.random.default_rng(seed).normal(size=(len(labels), DIMENSIONS))
    logits = (latents @ centres.T - (centres**2).sum(1) / 2) / noise**2
    return {"latents": latents.astype(np.float32), "labels": labels, "predictions": logits}


def with_errors(samples, rows, taken_for):
    predictions = samples["labels"].copy()
    predictions[rows] = taken_for
    return samples | {"predictions": predictions}


def photograph(seed):
    """Shapes at three scales."""
    random = np.random.default_rng(seed)
    layers = [
        np.asarray(
            Image.fromarray(random.integers(0, 256, (side, side, 3), np.uint8)).resize(
                (96, 96), Image.BICUBIC
            )
        )
        for side in (3, 7, 24)
    ]
    return Image.fromarray(np.average(layers, 0, (4, 2, 1)).astype(np.uint8))


class DiagnosisTest(Workbench):
    def diagnose(self, train=None, **sets):
        shutil.rmtree(self.work / "p", ignore_errors=True)
        for name, arrays in ({"train": train or clusters(1)} | sets).items():
            np.savez(self.work / name, **arrays)
        self.verb("analyze --project p --train train.npz", *(f"--set={name}={name}.npz" for name in sets))
        return self.verb("diagnose --project p")

    def found(self, result, kind):
        return [problem for problem in result["problems"] if problem["kind"] == kind]

    def rows(self, problem):
        return [int(key) for key in problem["samples"]]

    def test_a_healthy_project_has_no_problems(self):
        self.assertEqual(self.diagnose(test=clusters(2))["problems"], [])

    def test_a_thousand_equal_classes_stay_quiet_beside_a_weak_one(self):
        train, test = clusters(1, 20, 1000, 0.2), clusters(2, 25, 1000, 0.2)
        wrong = np.random.default_rng(3).random(25_000) < np.where(test["labels"] == 700, 0.8, 0.1)
        test = with_errors(test, wrong, (test["labels"][wrong] + 1) % 1000)
        np.savez(self.work / "train", **with_errors(train, [], 0))
        np.savez(self.work / "test", **test)
        result = self.verb("analyze --train train.npz --test test.npz")
        weak = self.found(result, "weak-class")
        self.assertFalse(result["fully_diagnosed"])
        self.assertEqual((weak[0]["class"], weak[0]["rival"]), ("700", "701"))
        self.assertLess(len(weak), 5)

    def test_a_weak_class_is_named_with_its_rival_and_its_figures(self):
        test = clusters(2, 15)
        result = self.diagnose(test=with_errors(test, test["labels"] == 2, [4] * 9 + [1] * 6))
        first, figures = result["problems"][0], result["sets"]["test"]
        self.assertEqual([problem["class"] for problem in self.found(result, "weak-class")], ["2"])
        self.assertEqual(
            first["sentence"],
            'The model gets 0 of 15 "2" samples right (0%, against 83% for the set), and takes 9 for "4".',
        )
        self.assertEqual(self.rows(first)[:9], list(range(2, 54, 6)))
        np.testing.assert_allclose(
            figures["accuracy_interval"], binomtest(75, 90).proportion_ci(method="wilson")
        )
        self.assertEqual(figures["per_class"][4]["precision"], 15 / 24)

        train = clusters(1)
        centroids = np.stack([train["latents"][train["labels"] == label].mean(0) for label in range(6)])
        distances = np.linalg.norm(test["latents"][test["labels"] == 0, None] - centroids, axis=2)
        overlap = (distances[:, 0] / distances[:, 1:].min(1)).mean()
        self.assertAlmostEqual(figures["per_class"][0]["overlap"], overlap, places=5)

        old = self.verb("analyze --project p --metrics diagnosis")["sets"]["test"]["per_class"][2][
            "diagnosis"
        ]
        self.assertEqual((old["rank"], old["rival"], old["rival_share"]), (1, "4", 0.6))
        self.assertEqual(old["symptoms"], ["too-few-samples", "confused"])
        self.assertEqual(self.verb("export --project p --suspects near-rival --out near.csv")["count"], 9)

    def test_rivals_that_tie_are_all_named(self):
        test = clusters(2, 15)
        result = self.diagnose(test=with_errors(test, test["labels"] == 2, [4, 1, 0] * 5))
        self.assertIn('takes 5 each for "0", "1" and "4".', result["problems"][0]["sentence"])

    def test_a_failing_cluster_is_a_slice_and_not_wrong_labels(self):
        test = clusters(2)
        planted = np.flatnonzero(test["labels"] == 3)[:25]
        test["latents"][planted] = test["latents"][test["labels"] == 0][:25] * 0.5 + np.eye(DIMENSIONS)[0] * 9
        test = with_errors(test, planted[:20], 0)
        test["column_site"] = np.where(np.isin(np.arange(720), planted[2:]), "quay", "yard")
        result = self.diagnose(test=test)
        (slice_,) = self.found(result, "slice")
        self.assertLessEqual(set(self.rows(slice_)[:10]), set(planted[:20]))
        self.assertIn('site "quay"', slice_["sentence"])
        self.assertIn("data is missing", slice_["next_step"])
        self.assertEqual(self.found(result, "label-errors"), [])
        self.assertIn(slice_["id"], self.found(result, "weak-class")[0]["next_step"])

        self.assertEqual(self.verb("diagnose --project p --threads 1"), result)
        self.verb("export --project p --out slice.csv --problem", slice_["id"])
        with (self.work / "slice.csv").open() as file:
            self.assertEqual([row["sample"] for row in csv.DictReader(file)], slice_["samples"])
        self.refused("no problem with the id", "export --project p --out none.csv --problem slice-0")

    def test_a_column_is_a_slice_across_classes_unless_it_repeats_them(self):
        test = clusters(2)
        random = np.random.default_rng(5)
        night = random.random(720) < 0.15
        wrong = random.random(720) < np.where(night, 0.45, 0.02) + 0.3 * (test["labels"] < 2)
        test = with_errors(test, wrong, (test["labels"][wrong] + 1) % 6)
        test |= {
            "column_time": np.where(night, "night", "day"),
            "column_aisle": (test["labels"] // 2).astype(str),
        }
        slice_, *others = self.found(self.diagnose(test=test), "slice")
        self.assertNotIn("aisle", str(others))
        self.assertEqual((slice_["class"], sorted(self.rows(slice_))), (None, list(np.flatnonzero(night))))

    def test_random_errors_seldom_make_a_slice(self):
        shown = 0
        for seed in range(10):
            test = clusters(2)
            wrong = np.random.default_rng(seed).random(720) < 0.2
            result = self.diagnose(test=with_errors(test, wrong, (test["labels"][wrong] + 1) % 6))
            shown += bool(self.found(result, "slice"))
        self.assertLessEqual(shown, 1)

    def test_wrong_labels_are_found_where_the_model_has_learnt_them(self):
        train, planted = clusters(1), np.arange(0, 720, 23)
        true = train["labels"].copy()
        train["labels"][planted] = (true[planted] + 1 + planted % 5) % 6
        (problem,) = self.found(self.diagnose(with_errors(train, [], 0), test=clusters(2)), "label-errors")
        hits = [row for row in self.rows(problem) if row in planted]
        self.assertEqual(problem["set"], "train")
        self.assertGreater(2 * len(hits) / (len(planted) + len(problem["samples"])), 0.9)
        self.verb("export --project p --out doubtful.csv --problem", problem["id"])
        with (self.work / "doubtful.csv").open() as file:
            self.assertEqual(next(csv.DictReader(file))["suggested"], str(true[self.rows(problem)[0]]))
        self.verb("export --project p --set train --out unlikely.csv --suspects unlikely-labels")
        with (self.work / "unlikely.csv").open() as file:
            ranked = [int(row["sample"]) for row in csv.DictReader(file)]
        self.assertEqual([row for row in ranked if row in self.rows(problem)], self.rows(problem))
        self.assertLessEqual(set(planted), set(ranked))

    def test_a_part_of_a_class_that_no_test_visits(self):
        train = clusters(1)
        missed = np.flatnonzero(train["labels"] == 1)[:50]
        train["latents"][missed, 0] += 12
        (problem,) = self.found(self.diagnose(train, test=clusters(2)), "under-tested")
        self.assertEqual(
            (problem["class"], sorted(map(int, problem["training_samples"]))), ("1", list(missed))
        )

    def test_dispersion_is_a_problem_where_it_nears_other_classes(self):
        train, test = clusters(1), clusters(2)
        test["latents"][test["labels"] == 5] = clusters(3, noise=2)["latents"][5::6]
        del train["predictions"], test["predictions"]
        self.assertEqual(
            [one["class"] for one in self.found(self.diagnose(train, test=test), "dispersed")], ["5"]
        )

    def test_a_set_without_labels(self):
        train, test, pool = (clusters(seed, 200, noise=2.2) for seed in (1, 2, 3))
        accuracy = np.mean(pool["predictions"].argmax(1) == pool.pop("labels"))
        strange = {name: values.copy() for name, values in pool.items()}
        strange["latents"][:100] = -3 - np.abs(strange["latents"][:100])
        sure = pool["predictions"].argmax(1) == 2
        skewed = {name: values[sure] for name, values in pool.items()}
        result = self.diagnose(train, test=test, pool=pool, strange=strange, skewed=skewed)
        self.assertAlmostEqual(result["sets"]["pool"]["estimated_accuracy"], accuracy, delta=0.04)
        self.assertEqual(
            [result["sets"][name]["drift"] for name in ("test", "pool", "strange")], [None, False, True]
        )
        drifts = {problem["set"]: problem for problem in self.found(result, "drift")}
        self.assertEqual(set(self.rows(drifts["strange"])[:100]), set(range(100)))
        self.assertIn('100% of its samples are taken for "2"', drifts["skewed"]["sentence"])

    def test_equal_vectors_are_copies_unless_they_meet_by_chance(self):
        train, test = clusters(1), clusters(2)
        test["latents"][[1, 4]] = train["latents"][[43, 70]] + [[0], [1e-4]]
        (problem,) = self.found(self.diagnose(train, test=test), "near-duplicates")
        self.assertEqual((problem["samples"], problem["training_samples"]), (["1", "4"], ["43", "70"]))
        for dimensions, model in (
            (5, np.ones_like),
            (5, np.sign),
            (2, lambda x: np.round(30 * x)),
            (1, np.tanh),
        ):
            train, test = (
                {"latents": model(one["latents"][:, :dimensions]), "labels": one["labels"]}
                for one in (clusters(1, 900, 2), clusters(2, 300, 2))
            )
            self.assertEqual(self.found(self.diagnose(train, test=test), "near-duplicates"), [])

    def write_photographs(self):
        torch.manual_seed(0)
        network = nn.Sequential(nn.AdaptiveAvgPool2d(4), nn.Flatten(), nn.Linear(48, 2))
        torch.jit.trace(network, torch.zeros(2, 3, 96, 96)).save(str(self.work / "m.pt"))
        for split, first in (("train", 0), ("test", 500)):
            for index in range(80):
                (self.work / f"data/{split}/{index % 2}").mkdir(parents=True, exist_ok=True)
                photograph(first + index).save(self.work / f"data/{split}/{index % 2}/{index}.png")

    def test_changed_copies_are_found_and_fail_the_gate_without_the_files(self):
        self.write_photographs()
        saved = io.BytesIO()
        photograph(2).save(saved, "JPEG", quality=50)
        copies = [
            photograph(0),
            Image.open(saved),
            photograph(4).resize((64, 64)),
            photograph(6).crop((6, 2, 94, 91)),
        ]
        for index, copy in enumerate(copies):
            copy.save(self.work / f"data/test/0/copy{index}.png")
        result = self.analyse("--preset none --size 96 --force", data="--train data")
        (problem,) = self.found(result, "near-duplicates")
        self.assertEqual(problem["training_samples"], [f"0/{index}.png" for index in (0, 2, 4, 6)])
        self.assertIn("4 of 84 samples are in the training set too, 1 pixel for pixel", problem["sentence"])

        shutil.rmtree(self.work / "data")
        self.write("rules.toml", "[sets.test]\nmax-leaks = 1")
        self.assertEqual(
            self.verb("check rules.toml --project p --stored", status=1)["checks"][0]["value"], 4
        )
        for kept in self.work.glob("p/runs/*/originals.npy"):
            kept.unlink()
        gate = self.verb("check rules.toml --project p --stored", status=1)
        self.assertEqual(gate["checks"][0]["status"], "undefined")

    def test_dark_images_are_a_drift(self):
        self.write_photographs()
        (self.work / "dark").mkdir()
        for index in range(60):
            photograph(900 + index).point(lambda value: value // 2).save(self.work / f"dark/{index}.png")
        result = self.analyse("--preset none --size 96 --force", data="--train data --set dark=dark")
        self.assertIn("100% of its images would be among", self.found(result, "drift")[0]["sentence"])

    def test_the_sample_leads_with_shirts_and_so_does_its_report(self):
        result = self.verb("analyze --project p --model m.pt --train", SAMPLE)
        self.assertEqual(
            (result["problems"][0]["kind"], result["problems"][0]["class"]), ("weak-class", "Shirt")
        )
        self.assertEqual(self.verb("report --project p --out report.html")["sections"][0], "Summary")
        summary = (self.work / "report.html").read_text().split("</section>")[0]
        self.assertEqual((summary.count("<article>"), summary.count("<img")), (5, 20))
        self.assertIn("1. Shirt: ", summary)


if __name__ == "__main__":
    unittest.main()
