"""Runs the small version of the MNIST study on the sample, which has MNIST's layout."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = sys.argv.pop(1)


class StudyTest(unittest.TestCase):
    def test_the_small_study_fills_its_tables_and_resumes(self):
        out = Path(self.enterContext(tempfile.TemporaryDirectory()))
        command = [
            sys.executable,
            "-B",
            ROOT / "packaging/study/mnist.py",
            PROGRAM,
            ROOT / "resources/sample",
            out,
        ]
        tables = subprocess.run([*command, "--small"], stdout=subprocess.PIPE, text=True, check=True).stdout
        sweep, plain = (
            json.loads((out / f"{name}.json").read_text())["result"] for name in ("mutate", "plain")
        )

        mutants = [mutant for mutant in sweep["mutants"] if mutant["kind"] == "pre-training"]
        self.assertEqual((len(mutants), len({mutant["fault"] for mutant in mutants})), (40, 15))
        self.assertEqual(sweep["crashed"], 0)
        # Every fault reaches the training: no two networks are the same, the faultless one included.
        done = [mutant for mutant in sweep["mutants"] if mutant["state"] == "done"]
        lscd = {mutant["sets"]["test"]["lscd"] for mutant in plain["mutants"]}
        self.assertEqual(len(lscd), len(done) - 1)
        self.assertEqual([mutant["sets"] for mutant in done].count(done[-1]["sets"]), 1)
        self.assertEqual(done[-1]["kind"], "baseline")

        points = [
            (scores["accuracy"], scores["mutation_score"])
            for mutant in done[:-1]
            for name, scores in mutant["sets"].items()
            if name != "train"
        ]
        r = f"{np.corrcoef(np.transpose(points))[0, 1]:.3f}".replace("-", "−")
        self.assertRegex(tables, rf"Accuracy and mutation score \| −0.942 \| .* \| {r} ")

        again = subprocess.run([*command, "--small"], capture_output=True, text=True, check=True)
        self.assertEqual((again.stdout, again.stderr), (tables, ""))
        self.assertIn(
            "other data or settings", subprocess.run(command, capture_output=True, text=True).stderr
        )


if __name__ == "__main__":
    unittest.main()
