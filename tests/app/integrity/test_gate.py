"""The gate passes only what it has judged, as it is now."""

import json
import shutil
import unittest

import numpy as np
import onnx
import torch
from workbench import TEST, Workbench, as_input, lose_root_rights, sample_network

CHECK = "check rules.toml --project p"


class GateTest(Workbench):
    def setUp(self):
        super().setUp()
        self.write("rules.toml", "[sets.test]\nmin-accuracy = 0.7\n")

    def failures(self, flags=""):
        checks = self.verb(f"{CHECK} {flags}", status=1)["checks"]
        return [(c["rule"], c["output"], c["value"]) for c in checks if c["status"] != "passed"]

    def write_vectors(self, predictions):
        for name, guesses in (("train", [row % 3 for row in range(60)]), ("test", predictions)):
            rows = (
                f"{row % 3 + row / 100},{row / 7},{row % 3},{guess}\n" for row, guess in enumerate(guesses)
            )
            self.write(f"{name}.csv", "z0,z1,label,prediction\n" + "".join(rows))

    def test_classes_with_one_name_are_each_judged(self):
        self.write_vectors([row % 3 % 2 for row in range(60)])
        self.write("rules.toml", "[sets.test.each-class]\nmin-accuracy = 0.9\n")
        for names in ("crane\nheron\ncrane", "1 cent\n2 cent\n3 cent"):
            with self.subTest(names):
                self.write("names.txt", names)
                result = self.verb(
                    "analyze --project p --train train.csv --test test.csv --classes names.txt"
                )
                self.assertEqual(len(set(result["classes"])), 3)
                self.assertEqual(self.failures(), [("min-accuracy", 2, 0)])

    def test_skipped_images_fail_unless_a_rule_allows_them(self):
        self.write_table()
        network, mean, deviation = sample_network()
        wrong = np.flatnonzero(network((as_input(TEST[0]) - mean) / deviation).argmax(1).numpy() != TEST[1])
        for index in wrong:
            file = self.work / f"flat/{index}.png"
            file.write_bytes(file.read_bytes()[:60])
        self.analyse(data="--train train.npz --test flat")
        self.assertEqual(self.failures(), [("max-skipped", None, len(wrong))])
        self.write("rules.toml", f"[sets.test]\nmin-accuracy = 1\nmax-skipped = {len(wrong)}\n")
        self.verb(CHECK)

        with (self.work / "flat/labels.csv").open("a") as table:
            table.write("absent.png,3\n")
        self.refused("It has changed", CHECK)
        self.analyse(data="--test flat")
        self.assertEqual(self.failures(), [("max-skipped", None, len(wrong) + 1)])

    def test_missing_predictions_count_as_skipped(self):
        self.write_vectors([row % 3 if row < 30 else "" for row in range(60)])
        self.verb("analyze --project p --train train.csv --test test.csv")
        self.assertEqual(self.failures(), [("max-skipped", None, 30)])
        self.write("rules.toml", "[sets.test]\nmin-accuracy = 0.95\nmax-skipped = 0\n")
        self.assertEqual(self.failures(), [("max-skipped", None, 30)])

    def test_a_model_in_a_folder_and_its_configuration_are_watched(self):
        (self.work / "models").mkdir()
        sample_network()[0].save(str(self.work / "models/m.pt"))
        steps = {"input_size": [1, 28, 28], "mean": [0.286], "std": [0.353], "crop_pct": 1.0}
        config = {"architecture": "lenet", "num_classes": 10, "pretrained_cfg": steps}
        self.write("models/config.json", json.dumps(config))
        self.analyse(model="models")
        self.verb(CHECK)
        self.write("models/config.json", json.dumps(config).replace("0.353", "0.5"))
        self.refused("It has changed", CHECK)
        self.write("models/config.json", json.dumps(config))
        self.write_other_model("models/m.pt")
        self.refused("It has changed", CHECK)

    def test_a_link_that_is_pointed_elsewhere(self):
        for version in ("v1", "v2"):
            (self.work / version).mkdir()
            for name in ("m.pt", "test.npz"):
                shutil.copy(self.work / name, self.work / version)
        self.write_other_model("v2/m.pt")
        shutil.copy(self.work / "train.npz", self.work / "v2/test.npz")
        link = self.work / "current"
        for model, test in (("current/m.pt", "test.npz"), ("m.pt", "current/test.npz")):
            with self.subTest(model):
                link.symlink_to("v1")
                self.analyse(model=model, data=f"--train train.npz --test {test}")
                self.verb(CHECK)
                link.unlink()
                link.symlink_to("v2")
                self.refused("It has changed", CHECK)
                link.unlink()

    def test_a_copied_workspace_is_judged_by_its_own_files(self):
        self.analyse()
        self.work = shutil.copytree(self.work, self.home / "copy")
        self.verb(CHECK)
        self.write_other_model("m.pt")
        self.refused("It has changed", CHECK)

    def test_an_import_that_failed_since(self):
        (self.work / "new.pt").write_bytes((self.work / "m.pt").read_bytes()[:5000])
        for flags in ("--model new.pt", "--model m.pt --presett raw", "--test absent.npz"):
            with self.subTest(flags):
                self.analyse()
                self.refused("error", f"analyze --project p --dry-run {flags}")
                self.verb(CHECK)
                self.refused("error", f"analyze --project p {flags}")
                self.verb("analyze --project p")
                self.refused("The last import", CHECK)
                self.refused("The last import", CHECK, "--stored")

    def test_files_that_are_gone_need_a_flag_and_are_named(self):
        self.analyse()
        self.assertTrue(self.verb(CHECK, "--stored")["inputs_verified"])
        for file, name in (("test.npz", 'set "test"'), ("m.pt", "model")):
            (self.work / file).unlink()
            self.refused(f"The project's {name} is no longer here", CHECK)
        self.assertFalse(
            self.verb(CHECK, "--stored", "--junit", "j.xml", "--markdown", "s.md")["inputs_verified"]
        )
        for file in ("j.xml", "s.md"):
            self.assertIn("This judges the stored figures", (self.work / file).read_text())

    def test_bad_flags_leave_no_old_pass(self):
        self.analyse()
        files = "--junit j.xml --markdown=s.md --out r.json"
        for line in (
            "{} --basline x",
            "--basline x {}",
            "{} --threads many",
            "{} --baseline",
            "--baseline {}",
        ):
            with self.subTest(line):
                self.verb(f"{CHECK} {files}")
                self.refused("error", f"{CHECK} {line.format(files)}")
                self.assertFalse(any((self.work / name).exists() for name in ("j.xml", "s.md", "r.json")))
        self.verb(f"{CHECK} {files}")
        self.refused("--juint", f"{CHECK} --juint j.xml")
        self.assertFalse((self.work / "j.xml").exists())
        self.verb("report --project p --out r.html")
        self.assertIn("A later check could not judge", (self.work / "r.html").read_text())
        self.verb(CHECK)
        self.verb("report --project p --out r.html")
        self.assertNotIn("Out of date", (self.work / "r.html").read_text())

    def test_weights_in_a_side_file(self):
        network = torch.nn.Sequential(torch.nn.Flatten(), torch.nn.Linear(784, 10))
        torch.onnx.export(network, (torch.zeros(2, 1, 28, 28),), self.work / "m.onnx", dynamo=False)
        onnx.save(
            onnx.load(self.work / "m.onnx"),
            self.work / "m.onnx",
            save_as_external_data=True,
            location="weights",
        )
        self.analyse("--preset none --force", model="m.onnx")
        self.write("rules.toml", "[sets.test]\nmin-count = 150\n")
        self.verb(CHECK)
        self.refused("not overwritten", "report --project p --out weights")
        (self.work / "weights").write_bytes(bytes((self.work / "weights").stat().st_size))
        self.refused("It has changed", CHECK)

    def test_a_project_that_may_not_be_written(self):
        self.analyse()
        for path in [self.work / "p", *(self.work / "p").rglob("*")]:
            path.chmod(0o555)
        before = (self.work / "p/project.sqlite").read_bytes()
        self.assertTrue(self.verb(CHECK, "--junit", "j.xml", preexec_fn=lose_root_rights)["passed"])
        self.verb("report --project p --out r.html", preexec_fn=lose_root_rights)
        self.assertEqual((self.work / "p/project.sqlite").read_bytes(), before)

    def test_a_mistyped_line_leaves_no_pass(self):
        self.analyse()
        self.verb("check typed.toml --project p --draft --junit typed.xml")
        self.refused("-junit", "check typed.toml --project p -junit typed.xml")
        self.assertFalse((self.work / "typed.xml").exists())
        self.refused("--modle", "analyze --project p --modle new.pt")
        self.refused("analyze", "check typed.toml --project p")


if __name__ == "__main__":
    unittest.main()
