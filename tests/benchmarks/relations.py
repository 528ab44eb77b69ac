"""The relation search on the ocean example, over ten seeds, beside the paper's seven hand-made relations."""

import json
import statistics
import subprocess
import sys
from pathlib import Path

SEEDS = range(10)
HAND_MADE = {
    "G → 2 G, F → 2 F",
    "eta → 2 eta, y → 2 y, x → 2 x",
    "transpose eta in y and x, swapping y with x",
    "reverse eta along x",
    "reverse eta along y",
    "shift eta cyclically by 1 along x",
    "shift eta cyclically by 1 along y",
}
SETTINGS = [
    "",
    "--starts random",
    "--cost published",
    "--steps 0",
    "--steps 1000",
    "--samples 8",
    "--accept 0.2",
    "--relations 10",
]


def search(program, flags, seed):
    command = [
        program,
        "relations",
        "--example",
        "--json",
        "--threads",
        "1",
        "--seed",
        str(seed),
        *flags.split(),
    ]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    if run.returncode > 1:
        sys.exit(run.stderr)
    return json.loads(run.stdout)


def exposes(result):
    return any(
        "cyclically" in relation["text"] and relation["verdicts"][1]["status"] == "violated"
        for relation in result["relations"]
    )


def main():
    program = Path(sys.argv[1]) / "bin/latentlens"
    print("| Flags | Fault exposed | All seven | Mean of the seven | Evaluations | Median time | Longest |")
    for flags in [flags for flags in sys.argv[2:] if not Path(flags or "-").is_dir()] or SETTINGS:
        results = [search(program, flags, seed) for seed in SEEDS]
        found = [
            len(HAND_MADE & {relation["text"] for relation in result["relations"]}) for result in results
        ]
        seconds = [result["seconds"]["total"] for result in results]
        evaluations = statistics.median(result["search"]["evaluations"] for result in results)
        print(
            f"| {flags or 'the defaults'} | {sum(map(exposes, results))} | {found.count(7)} "
            f"| {statistics.mean(found):.1f} | {evaluations:,.0f} "
            f"| {statistics.median(seconds):.2f} s | {max(seconds):.2f} s |",
            flush=True,
        )


main()
