"""Last-layer mutants, fixes and picks, against NumPy, PyTorch and ONNX's reference runtime."""

import csv
import io
import itertools
import json
import shutil
import sqlite3
import unittest

import numpy as np
import onnx
import torch
from onnx.reference import ReferenceEvaluator
from PIL import Image
from workbench import NAMES, TEST, TRAIN, Workbench, as_input, sample, sample_network

NETWORK, MEAN, DEVIATION = sample_network()
STEPS = f"--mean {MEAN} --std {DEVIATION}"


def predictions(network, images):
    return network((as_input(np.ascontiguousarray(images)) - MEAN) / DEVIATION).argmax(1).numpy()


class Then(torch.nn.Module):
    def __init__(self, step):
        super().__init__()
        self.step = step

    def forward(self, values):
        return self.step(values)


def traced(*layers):
    return torch.jit.trace(torch.nn.Sequential(*layers).eval(), torch.zeros(2, 1, 28, 28))


class LastLayerTest(Workbench):
    def runs(self, analysis):
        with sqlite3.connect(self.work / "p/project.sqlite") as database:
            rows = database.execute("SELECT folder FROM runs WHERE analysis = ?", (analysis,)).fetchall()
        return [self.work / "p/runs" / folder for (folder,) in rows]

    def test_a_kill_differs_from_the_original_and_from_the_faultless_refit(self):
        self.analyse()
        sweep = self.verb("mutate --project p")
        mutants = {one["name"]: one for one in sweep["mutants"]}
        self.assertEqual([one["kind"] for one in sweep["mutants"]], ["baseline"] + ["last-layer"] * 31)
        self.assertGreater(mutants["last-layer:baseline"]["sets"]["test"]["accuracy"], 0.75)
        self.assertLess(mutants["last-layer:no-step"]["sets"]["test"]["accuracy"], 0.4)
        self.assertGreater(len({json.dumps(one["sets"]) for one in sweep["mutants"]}), 20)

        original, kills = predictions(NETWORK, TEST[0]), []
        for folder in self.runs("mutant-answers"):
            own, faultless = (np.load(folder / name) for name in ("predictions.npy", "faultless.npy"))
            if len(own) == len(original):
                kills.append((own != original) & (own != faultless))
        study = self.verb("correlate --project p --keep-subset few")["by_class"]
        shares = np.sum(kills, 0) / 31
        expected = {name: shares[TEST[1] == label].mean() for label, name in enumerate(NAMES)}
        for one in study["classes"]:
            self.assertAlmostEqual(one["mutation_score"], expected[one["class"].replace("/", " ")])
        for score in ("lscd", "overlap"):
            pairs = [(one[score], one["mutation_score"]) for one in study["classes"]]
            self.assertAlmostEqual(study[score]["r"], np.corrcoef(np.transpose(pairs))[0, 1])
        subset = [int(key) for key in study["subset"]["samples"]]
        killed = np.array(kills)[np.any(kills, 1)]
        self.assertTrue(killed[:, subset].any(1).all())
        distinct = np.unique(killed, axis=1).T
        for fewer in itertools.islice(itertools.combinations(distinct, len(subset) - 1), 20_000):
            self.assertFalse(np.any(fewer, 0).all())
        self.assertEqual(len(self.verb("tag --project p")["selections"]["few"]["test"]), len(subset))
        self.refused("already", "correlate --project p --keep-subset few")

    def test_kinds_stay_apart_and_a_new_set_needs_no_training(self):
        self.analyse()
        first = self.verb("mutate --project p --operators last-layer:dropout,last-layer:no-step --threads 1")
        self.verb("mutate --project p --operators prune-weights")
        for flags, kinds in (("", {"weights"}), ("--kind last-layer", {"last-layer"})):
            study = self.verb(f"correlate --project p {flags}")
            self.assertEqual({one["kind"] for one in study["mutants"]}, kinds)
        pooled = self.verb("correlate --project p --kind all")
        self.assertIn("mixed-kinds", [finding["code"] for finding in pooled["findings"]])
        np.savez(self.work / "again", images=TEST[0][::-1], labels=TEST[1][::-1])
        self.verb("analyze --project p --set again=again.npz")
        for before, now in zip(
            first["mutants"], self.verb("mutate --project p --resume")["mutants"], strict=False
        ):
            self.assertEqual(now["sets"]["again"], before["sets"]["test"])
        self.refused("no fault of one layer", "mutate --project p --operators last-layer:activation")

    def test_a_model_without_such_a_layer_is_told_what_works(self):
        convolution = torch.nn.Conv2d(1, 10, 28)
        traced(convolution, torch.nn.Tanh(), Then(lambda values: values.sum((2, 3)))).save(
            self.work / "bare.pt"
        )
        dense = torch.nn.Sequential(torch.nn.Flatten(), torch.nn.Linear(784, 10))
        traced(torch.ao.quantization.quantize_dynamic(dense)).save(self.work / "quantised.pt")
        for model in ("quantised.pt", "bare.pt"):
            shutil.rmtree(self.work / "p", ignore_errors=True)
            self.analyse(STEPS + " --size 28 --first-label 0 --force", model)
            self.refused("your own training", "retrain --project p --last-layer")
        self.refused("--operators weights", "mutate --project p --operators last-layer")
        self.assertEqual({one["kind"] for one in self.verb("mutate --project p")["mutants"]}, {"weights"})

    def test_a_fix_gives_its_figures_in_other_runtimes(self):
        tempered = traced(NETWORK, Then(lambda logits: logits / 2))
        tempered.save(self.work / "tempered.pt")
        axes = {"input_names": ["x"], "dynamic_axes": {"x": {0: "batch"}}, "dynamo": False}
        torch.onnx.export(traced(NETWORK), (torch.zeros(2, 1, 28, 28),), saved := io.BytesIO(), **axes)
        (self.work / "m.onnx").write_bytes(saved.getvalue())
        torch.save(NETWORK.state_dict(), self.work / "weights.pth")

        def load(file):
            if file.suffix != ".onnx":
                return torch.jit.load(file)
            evaluator = ReferenceEvaluator(onnx.load(file))
            return lambda images: torch.tensor(evaluator.run(None, {"x": images.numpy()})[0])

        for model, ending in (
            ("m.pt", ".pt"),
            ("tempered.pt", ".pt"),
            ("weights.pth", ".pt"),
            ("m.onnx", ".onnx"),
        ):
            with self.subTest(model):
                shutil.rmtree(self.work / "p", ignore_errors=True)
                self.analyse(STEPS + " --size 28", model)
                fix = self.verb("retrain --project p --last-layer --condition rotate=180")
                file = self.work / fix["model"]
                self.assertEqual(file.suffix, ending)
                upright, turned = fix["sets"]["test"], fix["conditions"]["rotate=180"]["test"]
                self.assertGreater(turned["after"], turned["control"] + 0.2)
                self.assertEqual(turned["verdict"], "better")
                for figures, images in ((upright, TEST[0]), (turned, TEST[0][:, ::-1, ::-1])):
                    before, after = (predictions(one, images) == TEST[1] for one in (NETWORK, load(file)))
                    self.assertEqual((figures["before"], figures["after"]), (before.mean(), after.mean()))
                    self.assertEqual(
                        figures["broken_samples"], [str(row) for row in np.flatnonzero(before & ~after)]
                    )
                again = self.verb("analyze --train train.npz --test test.npz --model", file)
                self.assertEqual(again["sets"]["test"]["accuracy"], upright["after"])
        self.refused("--operators last-layer", "mutate --project p --operators dropout=0.3")
        self.refused("ends in .onnx", "retrain --project p --last-layer --out fixed.pt")
        self.refused("does not apply", "retrain --project p --last-layer --epochs 2")
        self.refused("needs --last-layer", "retrain --project p --balance")
        self.refused("could not be judged", "retrain --project p --last-layer --add test")

    def test_one_logit_and_no_bias(self):
        kept = {split: np.isin(labels, (0, 1)) for split, (_, labels) in (("train", TRAIN), ("test", TEST))}
        for split, (images, labels) in (("train", TRAIN), ("test", TEST)):
            np.savez(self.work / split, images=images[kept[split]], labels=labels[kept[split]])
        torch.manual_seed(0)
        traced(torch.nn.Flatten(), torch.nn.Linear(784, 1, bias=False)).save(self.work / "one.pt")
        self.analyse(STEPS + " --size 28 --force", "one.pt")
        figures = self.verb("retrain --project p --last-layer --balance --out fixed.pt")["sets"]["test"]
        logits = torch.jit.load(self.work / "fixed.pt")((as_input(TEST[0][kept["test"]]) - MEAN) / DEVIATION)
        self.assertEqual(figures["after"], np.mean((logits[:, 0] > 0).numpy() == TEST[1][kept["test"]]))
        self.assertGreater(figures["after"], 0.9)

    def test_corrected_labels_and_corner_cases_are_taught_and_copies_not_judged(self):
        wrong = np.where(TRAIN[1] == 8, 0, TRAIN[1])
        wrong[np.flatnonzero(TRAIN[1] == 8)[0]] = 8
        np.savez(self.work / "train", images=TRAIN[0], labels=wrong)
        np.savez(self.work / "more", images=TEST[0][:20], labels=TEST[1][:20])
        self.analyse("--set more=more.npz --force")
        bags = [word for row in np.flatnonzero(TRAIN[1] == 8) for word in ("--sample", row)]
        self.verb("relabel --project p --set train --to Bag", *bags)
        bag = self.verb("retrain --project p --last-layer")["sets"]["test"]["per_class"][8]
        self.assertGreater(bag["after"], bag["control"] + 0.4)
        self.verb("fuzz --project p --name cases --calls 3000")
        fix = self.verb("retrain --project p --last-layer --add more --add cases --unreviewed")
        self.assertEqual(list(fix["sets"]), ["test"])
        self.assertLessEqual(fix["sets"]["test"]["count"], 130)
        self.assertEqual(fix["held_out"]["before"], 0)
        self.assertGreater(fix["taught"]["count"], 20)

    def test_picks_lie_near_a_problem_and_go_into_a_fix(self):
        images, labels = sample("train", 900)
        images, labels = images[400:], labels[400:]
        (self.work / "pool").mkdir()
        for row, image in enumerate([*images, *images[:250], *TEST[0], *(TEST[0] | 1)]):
            Image.fromarray(image).save(self.work / f"pool/{row}.png")
        # The test set's trousers count as bags, and training has none.
        np.savez(self.work / "train", images=TRAIN[0][TRAIN[1] != 1], labels=TRAIN[1][TRAIN[1] != 1])
        np.savez(self.work / "test", images=TEST[0], labels=np.where(TEST[1] == 1, 8, TEST[1]))
        self.analyse()
        self.refused("no unlabelled samples", "suggest --project p")
        self.verb("analyze --project p --set pool=pool")
        problems = self.verb("diagnose --project p --set test")["problems"]
        problem = next(one for one in problems if one["class"] == "Bag" and one["kind"] != "label-errors")
        picks = self.verb(f"suggest --project p --count 10 --out picks.csv --problem {problem['id']}")[
            "samples"
        ]
        rows = [int(key.removesuffix(".png")) for key in picks]
        self.assertLess(max(rows), 750)
        self.assertEqual(len({row % 500 for row in rows}), 10)
        self.assertGreaterEqual(np.sum(labels[np.mod(rows, 500)] == 1), 5)
        self.verb(f"suggest --project p --count 10 --out picks.csv --problem {problem['id']}")
        with (self.work / "picks.csv").open() as table:
            self.assertEqual([row["file"] for row in csv.DictReader(table)], picks)
        self.verb(
            "relabel --project p --set pool --to Bag", *(word for key in picks for word in ("--sample", key))
        )
        self.assertFalse(set(picks) & set(self.verb("suggest --project p")["samples"]))
        self.write("picks.csv", "file,label,prediction,problem\n1.png,Bag,Trouser,x\n")
        self.refused("filled in", "suggest --project p --out picks.csv")
        self.refused("no pool", "suggest --project p --pool train")
        # A near copy of a test image is taught, beside an equal one that is not.
        self.verb("relabel --project p --set pool --sample 900.png --to Bag")
        fix = self.verb("retrain --project p --last-layer --add pool")
        self.assertEqual((fix["taught"]["count"], fix["sets"]["test"]["count"]), (11, 149))


if __name__ == "__main__":
    unittest.main()
