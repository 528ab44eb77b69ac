"""Has a second network judge the default campaigns' cases, and offers validate what it should reject."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
import torch
from diagnosed_projects import Bench
from fuzz_study import Study
from judge import Judge, read_cases
from PIL import Image
from processes import THREADS, arguments, verdict

JUDGES_TRAINING = 1_500


def judge_of_photographs(bench: Bench, name: str) -> Judge:
    labels = bench.sets[name]["train"].labels
    rows = np.random.default_rng(0).permutation(len(labels))[:JUDGES_TRAINING]
    return Judge([Image.open(bench.image(name, "train", row)).convert("RGB") for row in rows], labels[rows])


def judge_of_tiny_images(study: Study) -> Judge:
    folder = study.work / f"{study.project.name}-train"
    if not folder.exists():
        study.verb("export", "--set", "train", "--format", "folders", "--out", folder)
    classes, files = study.verb("analyze")["classes"], sorted(folder.glob("*/*.png"))
    some = [files[row] for row in np.random.default_rng(0).permutation(len(files))[: 4 * JUDGES_TRAINING]]
    labels = np.array([classes.index(file.parent.name) for file in some])
    return Judge([Image.open(file).convert("RGB") for file in some], labels)


def report_judgement(judge: Judge, project: Path, campaign: dict[str, object]) -> None:
    known, right = judge.knows(read_cases(project, str(campaign["name"])))
    print(
        f"{project.name}, {campaign['scene']}: {campaign['distinct_failures']:,} cases "
        f"from {campaign['candidates']:,} calls; the judge knows {right.mean():.1%} of {len(known)}"
        + ("" if campaign["scene"] == "paper" else f": {verdict(right.mean() >= 0.9)}")
    )


def default_campaign(bench: Bench, name: str, judge: Judge) -> None:
    project = bench.project(name)
    for flags in ((), ("--scene", "paper", "--calls", 4_000)):
        report_judgement(judge, project, bench.verb("fuzz", project, *flags).result)


def yield_and_outlook(bench: Bench, name: str) -> None:
    flags = ("fuzz", bench.project(name), "--name", "short", "--calls")
    half, whole = (bench.verb(*flags, calls).result for calls in (4_000, 8_000))
    met = verdict(half["distinct_failures"] >= 80)
    print(f"{name}: {half['distinct_failures']} distinct failures from {half['candidates']:,} calls: {met}")
    came = whole["kinds"]["seen"] - half["kinds"]["seen"]
    print(f"  As many calls again should find {half['kinds']['expected']:.0f} new kinds, and {came} came")


def strange_images(bench: Bench) -> None:
    """The garments' two held-out sets take turns: one gives the limit, and the other is judged."""
    folder, groceries = bench.fresh("groceries"), bench.sets["grocery"]["test"].keys
    folder.mkdir()
    for row in range(0, len(groceries), 5):
        shutil.copy(bench.image("grocery", "test", row), folder / f"{row}.jpg")
    for split, source in (("val", "validation"), ("test", "test")):
        project = shutil.copytree(bench.project("clothing"), bench.fresh("copy"))
        sets = ("--set", f"real={bench.photos / 'clothing' / source}", "--set", f"strange={folder}")
        bench.verb("analyze", project, "--remove", split, *sets)
        judged = bench.verb("validate", project, "--set", "real", "--set", "strange").result["sets"]
        real, strange = (1 - judged[name]["valid_share"] for name in ("real", "strange"))
        met = verdict(strange >= 0.9 and real <= 0.02)
        print(
            f"validate rejects {strange:.1%} of groceries, and {real:.1%} of the garments of {split}: {met}"
        )


def noise(study: Study) -> None:
    judged = study.verb("validate", "--set", "test")
    rejected, real = judged["noise"]["invalid_share"], 1 - judged["sets"]["test"]["valid_share"]
    met = verdict(rejected >= 0.9 and real <= 0.02)
    print(f"{study.project.name}: validate rejects {rejected:.1%} of noise, {real:.1%} of test: {met}")


def main() -> None:
    options = arguments(__doc__)
    if not options.data:
        print("This needs the photographs of the reference data.")
        return
    torch.set_num_threads(THREADS)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options.build, options.data, Path(scratch))
        strange_images(bench)
        for name in ("clothing", "grocery"):
            default_campaign(bench, name, judge_of_photographs(bench, name))
            yield_and_outlook(bench, name)
        for name in ("mnist", "gtsrb"):
            study = Study(options.build, options.data, Path(scratch), name)
            noise(study)
            judge = judge_of_tiny_images(study)
            for flags in ((), ("--scene", "paper")):
                report_judgement(judge, study.project, study.verb("fuzz", "--calls", 20_000, *flags))


if __name__ == "__main__":
    main()
