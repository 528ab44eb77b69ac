"""Repeats the LSCD paper's campaigns, and compares the criteria at an equal number of candidates."""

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
from processes import ROOT, run, verdict

CRITERIA = ("nc", "kmnc", "nbc", "snac", "tknc", "random", "lscd")
SIMILAR = 0.5


@dataclass
class Subject:
    model: str
    mean: str
    deviation: str
    paper_iterations: int
    yield_iterations: int
    seeds: int


SUBJECTS = {
    "mnist": Subject("mnist_lenet5.pt", "0.1307", "0.3081", 15_000, 3_000, 5),
    "gtsrb": Subject("gtsrb_stn.pt", "0.3337,0.3064,0.3171", "0.2672,0.2564,0.2629", 1_500, 500, 3),
}


class Study:
    def __init__(self, build: Path, data: Path, work: Path, name: str) -> None:
        self.program, self.work, self.project = build / "bin/latentlens", work, work / name
        self.subject = subject = SUBJECTS[name]
        self.model = data / "models" / subject.model
        if name == "mnist":
            sets = ["--train", data / "mnist/train-images-idx3-ubyte.gz"]
            sets += ["--test", data / "mnist/t10k-images-idx3-ubyte.gz"]
        else:
            sets = ["--train", work / "GTSRB"]
            if not (work / "GTSRB").exists():
                with tarfile.open(data / "gtsrb/gtsrb_32px_subset.tar.xz") as archive:
                    archive.extractall(work, filter="data")
        if not self.project.exists():
            self.verb(
                "analyze", "--model", self.model, "--mean", subject.mean, "--std", subject.deviation, *sets
            )

    def verb(self, name: str, *flags: object) -> Any:
        return run(self.program, name, "--project", self.project, "--json", "--device", "cpu", *flags).result

    def stored(self, name: str) -> tuple[np.ndarray, np.ndarray] | None:
        """Each case's SSIM and validity, once the campaign is finished and validated."""
        with contextlib.closing(sqlite3.connect(self.project / "project.sqlite")) as database:
            if not database.execute("SELECT 1 FROM sqlite_schema WHERE name = 'campaigns'").fetchone():
                return None
            row = database.execute(
                "SELECT id, threshold, errors FROM campaigns JOIN case_validity ON campaign = id "
                "WHERE name = ?",
                (name,),
            ).fetchone()
            if not row:
                return None
            rows = database.execute("SELECT ssim FROM cases WHERE campaign = ? ORDER BY number", row[:1])
            return np.array([ssim for (ssim,) in rows]), np.frombuffer(row[2], np.float32) < row[1]

    def cases(self, name: str, *flags: object) -> tuple[np.ndarray, np.ndarray]:
        if not self.stored(name):
            self.verb("fuzz", "--name", name, *flags)
            self.verb("validate", "--set", name)
        result = self.stored(name)
        assert result
        return result

    def correct_in_python(self, name: str) -> Any:
        with tempfile.TemporaryDirectory() as folder:
            self.verb("export", "--set", name, "--format", "folders", "--out", folder)
            script = ROOT / "tests/core/fuzz/count_correct.py"
            return run(
                sys.executable, script, self.model, folder, self.subject.mean, self.subject.deviation
            ).result


def paper(study: Study) -> None:
    rows = {}
    for criterion in ("nc", "kmnc", "nbc"):
        flags = ("--criterion", criterion, "--iterations", study.subject.paper_iterations)
        ssim, valid = study.cases(criterion, *flags)
        rows[criterion] = (
            study.verb("fuzz", "--name", criterion, *flags),
            ssim,
            valid,
            study.correct_in_python(criterion),
        )
    sets = study.verb("analyze", "--metrics", "lscd,dsc")["sets"]
    print(f"{study.subject.paper_iterations:,} iterations; test LSCD {sets['test']['lscd']:.2f}")
    print(
        "criterion  with repeats  distinct    LSCD  DSC by the authors' rule  "
        "DSC up to 2   valid  median SSIM  right in Python"
    )
    for criterion, (result, ssim, valid, python) in rows.items():
        scores = sets[criterion]
        print(
            f"{criterion:9} {result['corner_cases']:13,} {result['distinct_failures']:9,} "
            f"{scores['lscd']:7.2f} {scores['dsc_own_range']:25.2f} {scores['dsc']:12.2f} "
            f"{valid.mean():7.2%} {np.median(ssim):12.2f} "
            f"{python['correct']:7} of {python['count']:,}"
        )


def yields(study: Study) -> None:
    subject = study.subject
    print(f"{20 * subject.yield_iterations:,} candidates; mean (range) of {subject.seeds} random seeds")
    print(f"criterion  distinct failures       valid, with SSIM of at least {SIMILAR}")
    means = {}
    for criterion in CRITERIA:
        counts = []
        for seed in range(subject.seeds):
            flags = ("--criterion", criterion, "--seed", seed, "--iterations", subject.yield_iterations)
            ssim, valid = study.cases(f"{criterion}-{seed}", *flags)
            counts.append((len(ssim), int((valid & (ssim >= SIMILAR)).sum())))
        means[criterion] = np.mean(counts, axis=0)
        cells = (
            f"{column.mean():,.0f} ({column.min():,} to {column.max():,})" for column in np.transpose(counts)
        )
        print(f"{criterion:10}", *(f"{cell:23}" for cell in cells))
    ratios = means.pop("lscd") / np.max(list(means.values()), axis=0)
    for label, ratio in zip(("all", "valid and similar"), ratios, strict=True):
        print(f"lscd over the best of the others, {label}: {ratio:.2f}; target 2: {verdict(ratio >= 2)}")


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
