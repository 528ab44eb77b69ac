"""The photographs as projects, and ways to diagnose changed copies of them."""

import json
import shutil
import sqlite3
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from processes import Finished, run


@dataclass
class Samples:
    keys: list[str]
    features: np.ndarray
    logits: np.ndarray
    labels: np.ndarray


def keys_of(stored: np.ndarray) -> list[str]:
    return bytes(stored).decode().split("\0")[:-1] if stored.dtype == np.uint8 else list(map(str, stored))


def read_sets(project: Path) -> dict[str, Samples]:
    """By docs/project-format.md."""
    with sqlite3.connect(project / "project.sqlite") as database:
        runs = database.execute("SELECT key, analysis, folder, record FROM runs").fetchall()
        sets = database.execute("SELECT name, run FROM sets ORDER BY position").fetchall()
    folders = {key: project / "runs" / folder for key, _, folder, _ in runs}
    features = {
        json.loads(record)["table"]: folders[key] for key, kind, _, record in runs if kind == "features"
    }
    return {
        name: Samples(
            keys_of(np.load(folders[key] / "keys.npy")),
            np.load(features[key] / "features.npy"),
            np.load(folders[key] / "latents.npy"),
            np.load(folders[key] / "labels.npy"),
        )
        for name, key in sets
        if key in features
    }


def unpacked_photos(build: Path, data: Path) -> Path:
    """They stay in the build folder."""
    if not (build / "photos/models/grocery").exists():
        subprocess.run([sys.executable, data / "photos/prepare.py", build / "photos"], check=True)
    return build / "photos"


class Bench:
    def __init__(self, build: Path, data: Path, scratch: Path):
        self.program = build / "bin/latentlens"
        self.photos = unpacked_photos(build, data)
        self.scratch = scratch
        self.analyses = {
            name: self.verb(
                "analyze", self.project(name), "--model", self.model(name), "--train", self.photos / name
            )
            for name in ("clothing", "grocery")
        }
        self.sets = {name: read_sets(self.project(name)) for name in self.analyses}

    def model(self, name: str) -> Path:
        return self.photos / "models" / name / "model.onnx"

    def project(self, name: str) -> Path:
        return self.scratch / name

    def verb(self, verb: str, project: Path, *flags: object) -> Finished:
        return run(self.program, verb, "--json", "--project", project, *flags)

    def image(self, name: str, split: str, row: int) -> Path:
        folder = self.photos / name / (split if name == "clothing" else "")
        return folder / self.sets[name][split].keys[row]

    def fresh(self, name: str) -> Path:
        shutil.rmtree(self.scratch / name, ignore_errors=True)
        return self.scratch / name

    def project_of_vectors(self, **sets: dict[str, np.ndarray]) -> Path:
        flags = []
        for name, arrays in sets.items():
            np.savez(self.scratch / f"{name}.npz", **arrays)  # type: ignore[arg-type]
            flags += ["--set" if name != "train" else "--train", f"{name}={self.scratch / name}.npz"]
        flags[1] = flags[1].removeprefix("train=")
        self.verb("analyze", self.fresh("vectors"), *flags)
        return self.scratch / "vectors"

    def diagnose_vectors(self, **sets: dict[str, np.ndarray]) -> Any:
        return self.verb("diagnose", self.project_of_vectors(**sets)).result

    def diagnose_beside(self, name: str, folder: Path, *flags: object) -> Any:
        """Adds the folder to a copy of the project, as the set "new". Known images are not run again."""
        project = shutil.copytree(self.project(name), self.fresh("copy"))
        self.verb("analyze", project, "--set", f"new={folder}", *flags)
        return self.verb("diagnose", project, "--set", "new").result


def problems_of(diagnosis: Any, kind: str, set_name: str | None = None) -> list[Any]:
    return [one for one in diagnosis["problems"] if one["kind"] == kind and set_name in (None, one["set"])]


def listed(diagnosis: Any, kind: str, set_name: str | None = None) -> list[str]:
    return [key for problem in problems_of(diagnosis, kind, set_name) for key in problem["samples"]]
