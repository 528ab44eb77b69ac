"""Repeats the LSCD paper's campaigns, and compares the criteria at an equal number of model calls."""

import argparse
import contextlib
import sqlite3
import sys
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from diagnosed_projects import read_sets, unpacked_photos
from processes import ROOT, run, verdict

CRITERIA = ("nc", "kmnc", "nbc", "snac", "tknc", "random", "margin", "lscd")


@dataclass
class Subject:
    model: str
    mean: str
    deviation: str
    paper_iterations: int
    seeds: int
    calls: int
    repeats: int


SUBJECTS = {
    "mnist": Subject("mnist_lenet5.pt", "0.1307", "0.3081", 15_000, 1_000, 20_000, 3),
    "gtsrb": Subject("gtsrb_stn.pt", "0.3337,0.3064,0.3171", "0.2672,0.2564,0.2629", 1_500, 300, 6_000, 3),
    "clothing": Subject("", "", "", 0, 100, 3_000, 2),
}


class Study:
    def __init__(self, build: Path, data: Path, work: Path, name: str) -> None:
        self.program, self.work, self.project = build / "bin/latentlens", work, work / name
        self.subject = subject = SUBJECTS[name]
        self.model = data / "models" / subject.model
        if name == "mnist":
            sets = ["--train", data / "mnist/train-images-idx3-ubyte.gz"]
            sets += ["--test", data / "mnist/t10k-images-idx3-ubyte.gz"]
        elif name == "clothing":
            photos = unpacked_photos(build, data)
            self.model, sets = photos / "models/clothing/model.onnx", ["--train", photos / name]
        else:
            sets = ["--train", work / "GTSRB"]
            if not (work / "GTSRB").exists():
                with tarfile.open(data / "gtsrb/gtsrb_32px_subset.tar.xz") as archive:
                    archive.extractall(work, filter="data")
        if subject.mean:
            sets += ["--mean", subject.mean, "--std", subject.deviation]
        if not self.project.exists():
            self.verb("analyze", "--model", self.model, *sets)

    def verb(self, name: str, *flags: object) -> Any:
        return run(self.program, name, "--project", self.project, "--json", "--device", "cpu", *flags).result

    def query(self, sql: str, *values: object) -> list[Any]:
        with contextlib.closing(sqlite3.connect(self.project / "project.sqlite")) as database:
            exists = database.execute("SELECT 1 FROM sqlite_schema WHERE name = 'campaigns'").fetchone()
            return database.execute(sql, values).fetchall() if exists else []

    def run_all(self, campaigns: dict[str, tuple[object, ...]], *checks: str) -> None:
        """Runs and validates those that an earlier run has not."""
        for name, flags in campaigns.items():
            if not self.query(
                "SELECT 1 FROM campaigns JOIN sets USING (name) WHERE finished AND name = ?", name
            ):
                self.verb("fuzz", "--name", name, *flags)
        done = self.query("SELECT name FROM campaigns JOIN case_validity ON campaign = id")
        if flags := tuple(f"--set={name}" for name in campaigns if (name,) not in done):
            self.verb("validate", *flags, *checks)

    def cases(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """Each case's SSIM, and whether it is valid."""
        [(campaign, failed)] = self.query(
            "SELECT id, failed FROM campaigns JOIN case_checks ON campaign = id WHERE name = ?", name
        )
        rows = self.query("SELECT ssim FROM cases WHERE campaign = ? ORDER BY number", campaign)
        return np.array([ssim for (ssim,) in rows]), np.frombuffer(failed, np.uint8) == 0

    def correct_in_python(self, name: str) -> Any:
        with tempfile.TemporaryDirectory() as folder:
            self.verb("export", "--set", name, "--format", "folders", "--out", folder)
            script = ROOT / "tests/core/fuzzing/count_correct.py"
            return run(
                sys.executable, script, self.model, folder, self.subject.mean, self.subject.deviation
            ).result


def paper(study: Study) -> None:
    if not study.subject.paper_iterations:
        print("not in the paper")
        return
    budget = ("--iterations", study.subject.paper_iterations)
    campaigns: dict[str, tuple[object, ...]] = {
        name: ("--scene", "paper", "--criterion", name, *budget) for name in ("nc", "kmnc", "nbc")
    }
    study.run_all(campaigns, "--checks=autoencoder")
    sets = study.verb("analyze", "--metrics", "lscd,dsc")["sets"]
    test = sets["test"]
    print(
        f"{budget[1]:,} iterations; "
        f"the test set's LSCD is {test['lscd']:.2f}, its DSC {test['dsc_own_range']:.2f}"
    )
    print(
        "criterion  with repeats  distinct    LSCD  DSC by the authors' rule  "
        "DSC up to 2   valid  median SSIM  right in Python"
    )
    for criterion, flags in campaigns.items():
        result, scores = study.verb("fuzz", "--name", criterion, *flags), sets[criterion]
        (ssim, valid), python = study.cases(criterion), study.correct_in_python(criterion)
        print(
            f"{criterion:9} {result['corner_cases']:13,} {result['distinct_failures']:9,} "
            f"{scores['lscd']:7.2f} {scores['dsc_own_range']:25.2f} {scores['dsc']:12.2f} "
            f"{valid.mean():7.2%} {np.median(ssim):12.2f} "
            f"{python['correct']:7} of {python['count']:,}"
        )


def yields(study: Study) -> None:
    """With few enough seeds that every criterion gets past them, to its queue."""
    subject, test = study.subject, read_sets(study.project)["test"]
    right = np.flatnonzero(test.logits.argmax(1) == test.labels)
    seeds = [
        f"--sample={test.keys[row]}" for row in np.random.default_rng(0).permutation(right)[: subject.seeds]
    ]
    study.verb("tag", "--selection", "--name", "seeds", "--set", "test", *seeds)
    print(
        f"{subject.seeds:,} seeds and {subject.calls:,} model calls; mean (range) of {subject.repeats} runs"
    )
    print("criterion  distinct failures       valid")
    common = ("--selection", "seeds", "--calls", subject.calls)
    study.run_all(
        {
            f"{name}-{seed}": ("--criterion", name, "--seed", seed, *common)
            for name in CRITERIA
            for seed in range(subject.repeats)
        }
    )
    means = {}
    for criterion in CRITERIA:
        valid = [study.cases(f"{criterion}-{seed}")[1] for seed in range(subject.repeats)]
        counts = np.array([(len(one), one.sum()) for one in valid])
        means[criterion] = counts[:, 1].mean()
        cells = (f"{column.mean():,.0f} ({column.min():,} to {column.max():,})" for column in counts.T)
        print(f"{criterion:10}", *(f"{cell:23}" for cell in cells))
    ratio = means.pop("lscd") / max(means.values())
    print(
        f"lscd over the best of the others, in valid failures: {ratio:.2f}; target 2: {verdict(ratio >= 2)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("data", type=Path, help="the reference data")
    parser.add_argument(
        "--work", type=Path, help="keeps the projects, so that a second run goes on from there"
    )
    parser.add_argument("--subject", choices=SUBJECTS, action="append")
    parser.add_argument("--part", choices=("paper", "yield"), action="append")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = options.work or Path(scratch)
        work.mkdir(parents=True, exist_ok=True)
        for name in options.subject or SUBJECTS:
            study = Study(options.build, options.data, work, name)
            for part in options.part or ("paper", "yield"):
                print(f"\n{name}: ", end="")
                {"paper": paper, "yield": yields}[part](study)


if __name__ == "__main__":
    main()
