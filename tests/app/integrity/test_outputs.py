"""No output takes the place of an input, gives a path away, or stays half-written."""

import os
import shutil
import time
import unittest

from workbench import NAMES, SAMPLE, Workbench


class OutputTest(Workbench):
    def assert_spared(self, file, line, cause="written."):
        before = (self.work / file).read_bytes()
        self.refused(cause, line, file)
        self.assertEqual((self.work / file).read_bytes(), before)

    def test_nothing_that_the_project_reads_is_replaced(self):
        self.write_table()
        for kind in ("images-idx3", "labels-idx1"):
            shutil.copy(SAMPLE / f"test-{kind}-ubyte.gz", self.work)
        self.write("names.txt", "\n".join(NAMES))
        self.analyse(
            "--classes names.txt --set idx=test-images-idx3-ubyte.gz", data="--train train.npz --test flat"
        )
        self.write("names.txt", "\n".join([*NAMES, "a later thought"]))
        (self.work / "link.csv").symlink_to("flat/labels.csv")
        os.link(self.work / "m.pt", self.work / "twin.pt")
        self.verb("fuzz --project p --iterations 30")
        for file in (
            "flat/labels.csv",
            "flat/7.png",
            "test-labels-idx1-ubyte.gz",
            "names.txt",
            "link.csv",
            "twin.pt",
        ):
            with self.subTest(file):
                self.assert_spared(file, "export --project p --out")
        self.assert_spared("m.pt", "review --project p --out")

    def test_neither_a_set_nor_the_rules_change(self):
        self.write_folders()
        self.analyse(data="--train data")
        self.refused("part of the set", "export --project p --format folders --out data/test/more")
        self.verb("check rules.toml --project p --draft")
        self.assert_spared("rules.toml", "report --project p --out")

    def test_a_windows_path_stays_private(self):
        self.write_table()
        with (self.work / "flat/labels.csv").open("a") as table:
            table.write("C:\\Users\\secret\\gone.png,1\n")
        self.analyse(data="--train train.npz --test flat/labels.csv")
        self.write("rules.toml", "[sets.test]\nmin-accuracy = 0.1\n")
        self.verb("check rules.toml --project p --out o.json --junit o.xml --markdown o.md", status=1)
        self.verb("report --project p --out o.html")
        for file in self.work.glob("o.*"):
            self.assertNotIn("secret", file.read_text(), file.name)
        self.assertIn("gone.png", (self.work / "o.html").read_text())

    def test_its_own_earlier_output_is_replaced(self):
        self.analyse()
        for out in ("rows.csv", "p/rows.csv"):
            for name, count in (("train", 400), ("test", 150)):
                self.verb(f"export --project p --set {name} --out {out}")
                self.assertEqual(len((self.work / out).read_text().splitlines()), count + 1)

    def test_another_project_is_closed(self):
        self.analyse()
        shutil.copytree(self.work / "p", self.work / "q")
        self.assert_spared("q/project.sqlite", "report --project p --out")
        for out in ("q/report.html", "q/runs/report.html", "p/runs/report.html", "p/sweep/arguments.json"):
            self.refused("not written", "report --project p --out", out)
        self.refused("not written", "export --project p --format folders --out q/images")

    def test_training_replaces_a_model_only_on_request_and_never_its_source(self):
        (self.work / "models").mkdir()
        shutil.copy(self.work / "m.pt", self.work / "models")
        train = "train --train test.npz --epochs 1"
        self.assert_spared("models/m.pt", f"{train} --force --model models --out")
        self.assert_spared("m.pt", f"{train} --out", "--force")
        before = (self.work / "m.pt").read_bytes()
        self.verb(f"{train} --force --out m.pt")
        self.assertNotEqual((self.work / "m.pt").read_bytes(), before)

    def test_reports_and_gate_files_hold_no_absolute_path(self):
        self.write_table()
        (self.work / "flat/3.png").write_text("no image")
        rows = (self.work / "flat/labels.csv").read_text().splitlines()
        self.write(
            "paths.csv",
            "\n".join([rows[0], *(f"{self.work}/flat/{row}" for row in [*rows[1:], "gone.png,1"])]),
        )
        self.write("rules.toml", "[sets.test]\nmin-count = 1\n")
        project = ("--project", self.work / "p")
        self.verb(
            "analyze --model",
            self.work / "m.pt",
            "--train",
            self.work / "train.npz",
            "--test",
            self.work / "paths.csv",
            *project,
        )
        self.write(
            "paths.csv", (self.work / "paths.csv").read_text().replace("0.png,", "0.png, ").rsplit("\n", 2)[0]
        )
        self.verb("analyze --test", self.work / "paths.csv", *project)
        self.verb("history --example", *project)
        self.verb("compare", self.work / "m.pt", *project)
        files = [self.work / name for name in ("j.xml", "s.md", "r.json", "r.html")]
        self.verb(
            "check",
            self.work / "rules.toml",
            "--junit",
            files[0],
            "--markdown",
            files[1],
            "--out",
            files[2],
            *project,
            status=1,
        )
        self.verb("report --out", files[3], *project)
        for file in files:
            text = file.read_text()
            self.assertIn("paths.csv has changed", text)
            for private in (self.home.name, self.work.name, str(SAMPLE.parent)):
                self.assertNotIn(private, text, file.name)

    def test_results_do_not_depend_on_the_place(self):
        def campaign():
            shutil.rmtree(self.work / "p", ignore_errors=True)
            scores = self.analyse(data="--train data")["sets"]
            self.verb("fuzz --project p --iterations 40")
            self.verb("review --project p --out cases.csv")
            return scores, (self.work / "cases.csv").read_text()

        self.write_folders()
        here = campaign()
        self.work = self.work.rename(self.home / "elsewhere")
        self.assertEqual(campaign(), here)

    def test_no_partial_folder_outlives_the_next_run(self):
        self.analyse(data=f"--train {SAMPLE}")
        for line in ("inspect m.pt", "export --project p --set test --out rows.csv"):
            with self.subTest(line):
                with self.start("export --project p --format folders --out images") as process:
                    while process.poll() is None and not any(self.work.glob(".*.partial/*/*.png")):
                        time.sleep(0.002)
                    process.kill()
                self.assertTrue(any(self.work.glob(".*.partial")))
                if line.startswith("export"):
                    shutil.rmtree(self.home / ".cache/latentlens/staging")
                self.verb(line)
                self.assertFalse(any(self.work.glob(".*.partial")) or (self.work / "images").exists())


if __name__ == "__main__":
    unittest.main()
