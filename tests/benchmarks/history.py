"""Times `history` over 50 generated Stryker reports, at three sizes, beside a mapping by difflib."""

import difflib
import json
import random
import tempfile
import time
from pathlib import Path

import processes

VERSIONS, LINES, TESTS_A_FILE = 50, 100, 20


def new_line(chance):
    tests = chance.sample(range(TESTS_A_FILE), chance.choice([0, 1, 2, 3, 5]))
    return f"value = combine({chance.getrandbits(64)});", tests


def mutant(file, number, tests):
    place = {"start": {"line": number, "column": 9}, "end": {"line": number, "column": 16}}
    status, killers = "Killed" if tests else "Survived", [f"{file}.{test}" for test in tests]
    return {
        "mutatorName": "Call",
        "replacement": "0",
        "location": place,
        "status": status,
        "killedBy": killers,
    }


def write_reports(folder, mutants):
    """One mutant a line. Each version deletes one line of each file and adds one elsewhere."""
    chance = random.Random(1)
    files = [[new_line(chance) for _ in range(LINES)] for _ in range(mutants // VERSIONS // LINES)]
    for version in range(VERSIONS):
        report = {}
        for index, lines in enumerate(files):
            listed = [mutant(index, number, tests) for number, (_, tests) in enumerate(lines, 1)]
            report[f"{index}.js"] = {"source": "\n".join(text for text, _ in lines), "mutants": listed}
            del lines[chance.randrange(LINES)]
            lines.insert(chance.randrange(LINES), new_line(chance))
        (folder / f"{version:02}.json").write_text(json.dumps({"files": report}))
    return sorted(folder.iterdir())


def brittleness_by_difflib(reports):
    before = json.loads(reports[0].read_text())["files"]
    standing = {name: set(range(LINES)) for name in before}
    for report in reports[1:]:
        after = json.loads(report.read_text())["files"]
        for name, lines in standing.items():
            old, new = (files[name]["source"].split("\n") for files in (before, after))
            blocks = difflib.SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
            standing[name] = {b + k for a, b, size in blocks for k in range(size) if a + k in lines}
        before = after
    return 1 - sum(map(len, standing.values())) / (len(standing) * LINES)


def main():
    program = processes.arguments(__doc__).build / "bin/latentlens"
    for mutants in (15_000, 150_000, 1_500_000):
        with tempfile.TemporaryDirectory() as folder:
            reports = write_reports(Path(folder), mutants)
            ours = processes.run(program, "history", *reports, "--json")
            start = time.perf_counter()
            theirs = brittleness_by_difflib(reports)
            print(
                f"{mutants:>9,} mutants: {ours.seconds:.2f} s, {ours.peak_megabytes:.0f} MB, "
                f"brittleness {ours.result['brittleness']:.4f}; "
                f"difflib's mapping alone: {time.perf_counter() - start:.2f} s, {theirs:.4f}"
            )


if __name__ == "__main__":
    main()
