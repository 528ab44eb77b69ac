"""Runs the LSCD paper's MNIST study, and prints its tables. Run again, it goes on from where it stopped."""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from tables import CAMPAIGNS, report

FULL = {
    "train": "--epochs 50 --scheduler plateau --patience 5",
    "fuzz": "--scene paper --iterations 15000",
    "validate": "--checks autoencoder",
    "mutate": "--train-limit 48000",
}
SMALL = {
    "train": "--epochs 3",
    "fuzz": "--scene paper --iterations 150",
    "validate": "--checks autoencoder --epochs 1",
    "mutate": "--train-limit 5000 --epochs 2 --batch-size 128",
}


class Study:
    def __init__(self, program: Path, folder: Path) -> None:
        self.program, self.folder = program, folder
        self.results: dict[str, Any] = {}

    def step(self, name: str, *words: object) -> None:
        """Each step's command and JSON are kept in a file, which also marks it as done."""
        file, command = self.folder / f"{name}.json", [*map(str, words), "--json"]
        if not file.exists():
            print("==> latentlens", *command, file=sys.stderr)
            start = time.perf_counter()
            done = subprocess.run([self.program, *command], stdout=subprocess.PIPE, cwd=self.folder)
            if done.returncode != 0:
                sys.exit(done.returncode)
            kept = {
                "command": command,
                "seconds": time.perf_counter() - start,
                "result": json.loads(done.stdout),
            }
            file.with_suffix(".partial").write_text(json.dumps(kept, indent=1))
            file.with_suffix(".partial").replace(file)
        self.results[name] = json.loads(file.read_text())
        if self.results[name]["command"] != command:
            sys.exit(f"{self.folder} holds a study of other data or settings. Choose another folder.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="mnist-study.sh", description=__doc__)
    parser.add_argument("program", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("data", type=Path, help="the folder with MNIST's four IDX files")
    parser.add_argument("out", type=Path, help="the folder for the model, the project and the tables")
    parser.add_argument("--small", action="store_true", help="the same steps with small budgets")
    given = parser.parse_args()
    budget = {verb: words.split() for verb, words in (SMALL if given.small else FULL).items()}
    given.out.mkdir(parents=True, exist_ok=True)
    study, data, project = (
        Study(given.program.resolve(), given.out),
        given.data.resolve(),
        ("--project", "project"),
    )

    study.step("train", "train", "--arch", "lenet5", "--train", data, "--out", "lenet5.pt", *budget["train"])
    study.step("analyze", "analyze", "--model", "lenet5.pt", "--train", data, *project)
    for name in CAMPAIGNS:
        study.step(name, "fuzz", *project, "--name", name, "--criterion", name, *budget["fuzz"])
    study.step("validate", "validate", *project, *budget["validate"])
    study.step(
        "mutate", "mutate", *project, "--operators", "paper,baseline", "--authors-recipe", *budget["mutate"]
    )
    study.step("authors", "correlate", *project, "--preset", "paper", "--out", "points.csv")
    study.step("plain", "correlate", *project)

    tables = report(study.results)
    (given.out / "tables.md").write_text(tables)
    print(tables, end="")


if __name__ == "__main__":
    main()
