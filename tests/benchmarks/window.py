"""Measures the real window with a million vectors beside 20,000, and while it lists a million files."""

import os
import tempfile
from pathlib import Path

import numpy as np
from processes import ROOT, Finished, arguments, run, verdict

MILLION = 1_000_000


def write_project(program: Path, folder: Path, count: int) -> Path:
    random = np.random.default_rng(0)
    for name, rows in (("train", count * 9 // 10), ("test", count // 10)):
        labels = np.sort(random.integers(0, 10, rows))
        latents = (random.normal(size=(rows, 10)) + 5 * np.eye(10)[labels]).astype(np.float32)
        np.savez(folder / f"{name}.npz", latents=latents, labels=labels, predictions=latents.argmax(1))
    project = folder / f"project-{count}"
    run(
        program,
        "analyze",
        "--json",
        "--project",
        project,
        "--train",
        folder / "train.npz",
        "--test",
        folder / "test.npz",
    )
    return project


def write_files(folder: Path) -> Path:
    """Hard links, which take no space."""
    for label in range(100):
        place = folder / f"files/class{label}"
        place.mkdir(parents=True)
        (place / "0.pgm").write_bytes(b"P5 28 28 255\n" + bytes(784))
        for index in range(1, MILLION // 100):
            os.link(place / "0.pgm", f"{place}/{index}.pgm")
    return folder / "files"


def main() -> None:
    build = arguments(__doc__).build
    program = build / "bin/latentlens"

    def window(*words: object) -> Finished:
        return run(ROOT / "tests/support/with-display.sh", build / "tests/bin/benchmark-window", *words)

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_DATA_HOME"] = name
        small, large = (
            window("project", write_project(program, folder, count)).result for count in (20_000, MILLION)
        )
        print(f"{'1366 x 768, software OpenGL':42}{'20,000':>12}{'1,000,000':>12}")
        for key in large:
            print(f"{key:42}{small[key]:12,.0f}{large[key]:12,.0f}")
        ratio = large["frame while dragging, ms"] / small["frame while dragging, ms"]
        print(f"a dragging frame costs {ratio:.2f} times as much; target 1.5: {verdict(ratio <= 1.5)}")
        print(f"under 2 GB: {verdict(large['peak memory, MB'] < 2000)}", flush=True)
        listing = window("listing", ROOT / "resources/sample/lenet5.pt", write_files(folder)).result
        print(
            "the import dialog on a million files: "
            + "; ".join(f"{key} {value:,.0f}" for key, value in listing.items())
        )


if __name__ == "__main__":
    main()
