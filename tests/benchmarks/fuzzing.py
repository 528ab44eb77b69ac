"""Times fuzz beside the bare forward passes and a loop over imagecorruptions, and measures its memory."""

import gzip
import itertools
import sys
import tempfile
from pathlib import Path

import numpy as np
from processes import THREADS, Finished, arguments, lenet_inputs, run, verdict

ITERATIONS = 10_000
NAMES = itertools.count()


def padded(images: Path, folder: Path) -> Path:
    """imagecorruptions takes nothing under 32 pixels."""
    pixels = np.frombuffer(gzip.decompress(images.read_bytes()), np.uint8, offset=16).reshape(-1, 28, 28)
    labels = Path(str(images).replace("images-idx3", "labels-idx1")).read_bytes()
    np.savez(
        folder / "padded.npz",
        images=np.pad(pixels, ((0, 0), (2, 2), (2, 2))),
        labels=np.frombuffer(gzip.decompress(labels), np.uint8, offset=8),
    )
    return folder / "padded.npz"


def main() -> None:
    options = arguments(__doc__)
    model, mean, deviation, train, test = lenet_inputs(options.data)

    def verb(name: str, project: Path, *flags: object) -> Finished:
        machine = ("--json", "--device", "cpu", "--threads", THREADS)
        return run(options.build / "bin/latentlens", name, "--project", project, *machine, *flags)

    def fuzz(project: Path, iterations: int, *flags: object) -> Finished:
        return verb(
            "fuzz", project, "--scene", "paper", "--name", next(NAMES), "--iterations", iterations, *flags
        )

    def rate(project: Path, *flags: object) -> float:
        """With storing and scoring, but less the time of a single iteration, which is all loading."""
        loading = min(fuzz(project, 1, *flags).seconds for _ in range(2))
        return 20 * ITERATIONS / (fuzz(project, ITERATIONS, *flags).seconds - loading)

    def bare_rate() -> float:
        return (
            50_000
            / run(options.build / "tests/bin/benchmark-forward", model, 50_000, THREADS).result["seconds"]
        )

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        inputs = ("--model", model, "--mean", mean, "--std", deviation)
        verb("analyze", scratch / "plain", *inputs, "--train", train, "--test", test)
        short, long = (fuzz(scratch / "plain", count, "--criterion", "kmnc") for count in (4_000, 40_000))
        for finished in (short, long):
            result = finished.result
            print(
                f"peak memory of {result['iterations']:,} iterations under KMNC: "
                f"{finished.peak_megabytes:.0f} MB, with {result['distinct_failures']:,} cases"
            )

        bare, rates = 0.0, {}
        for criterion in ("lscd", "random", "nc", "kmnc", "nbc"):
            bare = max(bare, bare_rate())
            rates[criterion] = rate(scratch / "plain", "--criterion", criterion)
        print(f"{model.name}, {THREADS} threads: bare forward passes {bare:,.0f} a second")
        for criterion, ours in rates.items():
            print(
                f"  {criterion}: {ours:,.0f} candidates a second, {ours / bare:.0%}; "
                f"target 60%: {verdict(ours >= 0.6 * bare)}"
            )
        tiny = verb("fuzz", scratch / "plain", "--name", "bounded").result
        print(f"  tiny, with its bound: {tiny['candidates'] / tiny['seconds']['fuzzing']:,.0f} a second")

        larger = padded(test, scratch)
        verb("analyze", scratch / "padded", *inputs, "--train", larger, "--crop", "2,2,2,2", "--size", 28)
        ours = rate(scratch / "padded", "--transformations", "fog,contrast,defocus,gaussian-blur")
        loop = Path(__file__).with_name("corruption_loop.py")
        peer = run(sys.executable, loop, model, larger, mean, deviation, 300).result
    print(f"32-pixel images, four transformations: ours {ours:,.0f} a second")
    for label, theirs in (
        ("with its forward passes", peer["rate"]),
        ("corrupting alone", peer["corrupting_rate"]),
    ):
        print(
            f"  imagecorruptions, {label}: {theirs:,.0f} a second; ours is {ours / theirs:.1f} times that; "
            f"target 10: {verdict(ours >= 10 * theirs)}"
        )


if __name__ == "__main__":
    main()
