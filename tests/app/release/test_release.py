"""compare, check and report, read back with Python's own parsers and held to NumPy and SciPy."""

import base64
import csv
import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import tomllib
from PIL import Image
from scipy.stats import binomtest

PROGRAM = Path(sys.argv.pop(1))
SAMPLE = PROGRAM.parents[1] / "share/latentlens/sample"
NAMES = ['<script>alert("x")</script>', "=cmd|' *a* ]]>", "R&D 猫"]
SCRATCH = tempfile.TemporaryDirectory()
WORK = Path(SCRATCH.name)


def run(*words):
    return subprocess.run(
        [PROGRAM, *map(str, words)], cwd=WORK, capture_output=True, text=True, env={"HOME": WORK}
    )


def verb(*words, status=0):
    done = run(*words, "--json")
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout)


def analyse(project, labels, predictions, names=NAMES):
    """Training points lie 1 from their centroid and test points 2, so every ratio is 2."""
    for split, classes, guesses, radius in (
        ("train", np.arange(120) % 3, None, 1),
        ("test", labels, predictions, 2),
    ):
        angles = np.arange(len(classes)) // 3 * np.pi / 10
        centres = [100 * NAMES.index(names[label]) for label in classes]
        np.savez(
            WORK / f"{project}-{split}.npz",
            latents=np.c_[centres + radius * np.cos(angles), radius * np.sin(angles)].astype(np.float32),
            labels=classes,
            predictions=classes if guesses is None else guesses,
            class_names=names,
        )
    verb("analyze", "--train", f"{project}-train.npz", "--test", f"{project}-test.npz", "--project", project)


def wrong_at(labels, rows):
    return np.where(np.isin(np.arange(len(labels)), rows), (labels + 1) % 3, labels)


def check(text, *flags, status=0, project="new", encoding="utf-8"):
    (WORK / "rules.toml").write_bytes(text.encode(encoding))
    if status == 2:
        done = run("check", "rules.toml", "--project", project, *flags)
        assert (done.returncode, done.stdout) == (2, ""), done
        return done.stderr
    return verb("check", "rules.toml", "--project", project, *flags, status=status)


LABELS = np.arange(60) % 3


def setUpModule():
    analyse("old", LABELS, wrong_at(LABELS, [0, 1, 2]))
    analyse("new", LABELS, wrong_at(LABELS, [2, 3, 6, 9, 12, 15, 18]))
    verb("analyze", "--model", SAMPLE / "lenet5.pt", "--train", SAMPLE, "--project", "sample")
    verb("fuzz", "--project", "sample", "--name", NAMES[2], "--iterations", 60)
    verb("review", "--project", "sample", "--judge", "real")
    verb("review", "--project", "sample", "--case", 0, "--judge", "unsure", "--note", NAMES[0])
    verb("train", "--train", SAMPLE, "--classes", SAMPLE / "classes.txt", "--epochs", 1, "--out", "weak.pt")
    shutil.copytree(WORK / "sample", WORK / "weak")
    verb("analyze", "--model", "weak.pt", "--project", "weak")


def exported(project, name):
    verb("export", "--project", project, "--set", name, "--format", "npz", "--out", "rows.npz")
    with np.load(WORK / "rows.npz") as rows:
        return rows["predictions"] == rows["labels"]


class CompareTest(unittest.TestCase):
    def test_samples_are_paired_and_counted(self):
        result = verb("compare", "old", "new")["sets"]["test"]
        self.assertEqual(
            [entry["sample"] for entry in result["newly_broken"]], ["3", "6", "9", "12", "15", "18"]
        )
        self.assertEqual(
            result["newly_fixed"][1],
            {"sample": "1", "class": NAMES[1], "before": NAMES[2], "after": NAMES[1]},
        )
        self.assertEqual([(c["broken"], c["fixed"]) for c in result["per_class"]], [(6, 1), (0, 1), (0, 0)])
        self.assertAlmostEqual(result["accuracy_change"], -4 / 60)
        self.assertAlmostEqual(result["p"], binomtest(2, 8).pvalue)
        # -4/62 and 1.96 * sqrt((10/62 - (4/62)^2) / 62), by hand.
        np.testing.assert_allclose(result["accuracy_change_interval"], [-0.16318, 0.03415], atol=2e-5)
        self.assertEqual(result["per_class"][2]["p"], 1)
        self.assertAlmostEqual(result["after"]["lscd_ratio"], 2, places=4)

    def test_classes_are_matched_by_name(self):
        analyse("turned", 2 - LABELS, 2 - wrong_at(LABELS, [0, 1, 2]), NAMES[::-1])
        result = verb("compare", "old", "turned")["sets"]["test"]
        self.assertEqual((result["paired"], result["broken"], result["fixed"]), (60, 0, 0))

    def test_other_data_is_named_and_not_paired(self):
        labels = wrong_at(LABELS, [5])[:57]
        analyse("relabelled", labels, labels)
        result = verb("compare", "old", "relabelled")
        self.assertEqual(result["sets"]["test"]["paired"], 56)
        self.assertIn("3 removed, 0 added, and 1 with another", json.dumps(result["differences"]))

    def test_another_layer_and_preprocessing_are_named(self):
        layer = verb("inspect", SAMPLE / "lenet5.pt")["layers"][-2]["name"]
        flags = ("--train", SAMPLE, "--layer", layer, "--mean", 0.3, "--project", "other")
        verb("analyze", "--model", SAMPLE / "lenet5.pt", *flags)
        codes = {finding["code"] for finding in verb("compare", "sample", "other")["differences"]}
        self.assertEqual(codes, {"same-model", "layer-differs", "preprocessing-differs", "set-missing"})

    def test_a_model_stands_for_its_project(self):
        sets = verb("compare", "sample", "weak.pt")["sets"]
        self.assertEqual(sets, verb("compare", "sample", "weak")["sets"])
        broken = np.flatnonzero(exported("sample", "test") & ~exported("weak", "test"))
        self.assertEqual([int(entry["sample"]) for entry in sets["test"]["newly_broken"]], broken.tolist())
        self.assertEqual(verb("compare", "weak.pt", "sample")["sets"]["test"]["fixed"], len(broken))

    def test_unrelated_projects_are_refused(self):
        self.assertIn("no class name in common", run("compare", "old", "sample").stderr)
        self.assertIn("Neither side is a project", run("compare", "weak.pt", "weak.pt").stderr)


class CheckTest(unittest.TestCase):
    def test_a_class_has_its_own_limit(self):
        each = "[sets.test.each-class]\nmin-accuracy = 0.95\nmin-count = 20\nmin-lscd-ratio = 1.9\n"
        failed = [c for c in check(each, status=1)["checks"] if c["status"] != "passed"]
        self.assertEqual([(c["class"], c["value"], c["line"]) for c in failed], [(NAMES[0], 0.7, 2)])
        result = check(f"{each}[sets.test.classes.{json.dumps(NAMES[0])}]\nmin-accuracy = 0.7\n")
        self.assertEqual(result["counts"], {"passed": 9, "failed": 0, "undefined": 0})

    def test_what_is_undefined_never_passes(self):
        analyse("lacking", LABELS % 2, LABELS % 2)
        for rules, detail in (
            ("[sets.test.each-class]\nmin-accuracy = 0", "no samples"),
            ("[sets.test.each-class]\nmax-lscd-ratio = 1000", "no samples"),
            ("[sets.tset.each-class]\nmin-count = 0", 'Did you mean "test"'),
            ("[sets.test.classes.unicorn]\nmin-count = 0", "no such class"),
            ("[sets.train]\nmax-leaks = 9", "other sets"),
            ("[corner-cases]\nmax-failing = 1", "No corner case"),
            ("[corner-cases]\nmax-regressions = 9", "--baseline"),
        ):
            with self.subTest(rules):
                last = check(rules, status=1, project="lacking")["checks"][-1]
                self.assertEqual((last["status"], last["value"]), ("undefined", None))
                self.assertIn(detail, last["detail"])

    def test_leaks_and_skipped_samples_fail(self):
        with np.load(WORK / "new-train.npz") as train:
            latents = np.random.default_rng(0).normal(size=(120, 8)).astype(np.float32)
            np.savez(WORK / "clean.npz", latents=latents, labels=train["labels"])
            latents[2:] += 0.5
            latents[7] = np.nan
            np.savez(WORK / "leaky.npz", latents=latents, labels=train["labels"])
        verb("analyze", "--train", "clean.npz", "--test", "leaky.npz", "--project", "leaky")
        result = check("[sets.test]\nmax-leaks = 0\nmax-skipped = 0", status=1, project="leaky")
        self.assertEqual(
            [(c["value"], c["detail"]) for c in result["checks"]],
            [(2, "They are: 0, 1."), (1, "They are: 7.")],
        )

    def test_bad_rules_are_refused_with_their_line(self):
        for rules, message in (
            (
                "[sets.test]\n\nmin_acuracy = 0.5",
                'Line 3: "min_acuracy" is not known here.\n       Did you mean "min-accuracy"?',
            ),
            ("[set.test]\nmin-count = 1", 'Did you mean "sets"?'),
            ("[sets.test.each-class]\nmax-skipped = 1", "not known here"),
            ("[sets.test]\nmax-regressions = 0", "belongs below [corner-cases]"),
            ("[test]\nmin-count = 1", "[sets.test]"),
            ("min-count = 1", "under no heading"),
            ("[sets.test]\nmin-accuracy = 95", "from 0 to 1"),
            ("[sets.test]\nmin-accuracy = '0.9'", "without quotes"),
            ("[sets.test]\nmin-accuracy = true", "cannot have this value"),
            ("[sets.test]\nmin-accuracy = 0,9", "Line 2"),
            ("[sets.test]\nmax-lscd-ratio = nan", "cannot have this value"),
            ("[sets.test]\nmin-count = 1\nmin-count = 2", "Line 3"),
            ("# nothing", "holds no rule"),
            (
                "[sets.test]\nmin-count = 1\n[corner-cases]",
                'Line 3: The heading of "corner-cases" has no rule',
            ),
            ("[sets.test]\nmin-count = 1\n[sets.val]", 'Line 3: The heading of "val" has no rule'),
            ("[sets.test]\nmin-count = 1\n[sets.test.each-class]", "has no rule below it"),
            ("[sets.test]\nmin-count = 1\n[sets.test.classes.cat]", "has no rule below it"),
        ):
            with self.subTest(rules):
                printed = check(rules, status=2)
                self.assertIn("rules.toml", printed)
                self.assertIn(message, printed)

    def test_rules_as_editors_save_them(self):
        rules = f'[sets.test.classes."{NAMES[2]}"]\nmin-count = 20\n'
        for encoding in ("utf-8-sig", "utf-16"):
            self.assertEqual(check(rules.replace("\n", "\r\n"), encoding=encoding), check(rules))

    def test_a_draft_passes_its_project_and_is_never_replaced(self):
        self.assertTrue(verb("check", "draft.toml", "--draft", "--project", "old")["passed"])
        drafted = (WORK / "draft.toml").read_text()
        self.assertEqual(list(tomllib.loads(drafted)["sets"]["test"]["classes"]), NAMES)
        self.assertNotIn("lscd-ratio", drafted)
        for flags in (["--draft"], ["--junit", "draft.toml"]):
            self.assertEqual(run("check", "draft.toml", "--project", "new", *flags).returncode, 2)
        self.assertEqual((WORK / "draft.toml").read_text(), drafted)

    def test_names_stay_text_in_its_files(self):
        flags = ("--junit", "j.xml", "--markdown", "s.md", "--out", "r.json")
        result = check("[sets.test.each-class]\nmin-accuracy = 0.95", *flags, status=1)
        self.assertEqual(json.loads((WORK / "r.json").read_text()), result)
        suite = ElementTree.parse(WORK / "j.xml").find("testsuite")
        self.assertEqual((suite.get("tests"), suite.get("failures")), ("3", "1"))
        self.assertEqual(
            [case.get("name") for case in suite], [f"test: {name}: min-accuracy" for name in NAMES]
        )
        self.assertEqual(suite[0].find("failure").text, "70.00%, and it must be at least 95.00%.")
        summary = (WORK / "s.md").read_text()
        self.assertIn(r"| test: =cmd\|' \*a\* \]\]\> | min-accuracy | 100.00% | 95.00% |", summary)
        self.assertNotIn(" <script", summary)
        verb("export", "--project", "new", "--set", "test", "--out", "rows.csv")
        with (WORK / "rows.csv").open(encoding="utf-8-sig") as rows:
            self.assertEqual(
                [row[2] for row in list(csv.reader(rows))[1:4]], [NAMES[0], "'" + NAMES[1], NAMES[2]]
            )

    def test_its_files_name_the_baseline_and_the_warnings(self):
        flags = ("--baseline", "old", "--junit", "j.xml", "--markdown", "s.md")
        result = check("[sets.test]\nmin-count = 1", *flags)
        self.assertEqual(result["baseline"]["name"], "old")
        self.assertIn("baseline-unused", [finding["code"] for finding in result["findings"]])
        for file in ("j.xml", "s.md"):
            self.assertRegex((WORK / file).read_text(), "(?s)Baseline: old.*decides nothing")

    def test_a_pass_does_not_outlive_a_run_that_fails(self):
        files = [WORK / name for name in ("last.xml", "last.md", "last.json")]
        flags = ("--junit", files[0], "--markdown", files[1], "--out", files[2])
        good = "[sets.test]\nmin-count = 1"
        for rules, project in (("[sets.test", "new"), (good, "absent")):
            check(good, *flags)
            self.assertTrue(all(file.exists() for file in files))
            check(rules, *flags, status=2, project=project)
            self.assertFalse(any(file.exists() for file in files))
        check(good, *flags)
        self.assertIn("not overwritten", check(good, *flags, "--baseline", files[2], status=2))
        self.assertTrue(files[2].exists())
        files[1].write_text("## LatentLens: my notes")
        check("[sets.test", *flags, status=2)
        self.assertEqual(files[1].read_text(), "## LatentLens: my notes")

    def test_no_file_takes_the_place_of_a_pipe(self):
        os.mkfifo(WORK / "pipe")
        printed = check("[sets.test]\nmin-count = 1", "--markdown", "pipe", status=2)
        self.assertIn("pipe: It is a device or a pipe", printed)
        for words in ("report --out", "export --format csv --out", "explain --sample 0 --saliency"):
            self.assertIn("a device or a pipe", run(*words.split(), "pipe", "--project", "new").stderr)
        self.assertTrue((WORK / "pipe").is_fifo())

    def test_a_pass_does_not_outlive_its_inputs(self):
        rules = "[sets.test]\nmin-accuracy = 1"
        analyse("passing", LABELS, LABELS)
        check(rules, project="passing")
        self.assertNotIn("Out of date", Page("passing").texts)
        shutil.copy(WORK / "new-test.npz", WORK / "passing-test.npz")
        self.assertIn("passing-test.npz: It has changed", check(rules, status=2, project="passing"))
        verb("analyze", "--test", "passing-test.npz", "--project", "passing")
        self.assertIn("Out of date", Page("passing").texts)

        shutil.copy(SAMPLE / "lenet5.pt", WORK / "swapped.pt")
        verb("analyze", "--model", "swapped.pt", "--train", SAMPLE, "--project", "swapped")
        shutil.copy(WORK / "weak.pt", WORK / "swapped.pt")
        self.assertIn("swapped.pt: It has changed", check(rules, status=2, project="swapped"))
        (WORK / "swapped.pt").unlink()
        check(rules, "--stored", status=1, project="swapped")

    def test_regressions_on_reviewed_cases(self):
        mended = exported("weak", NAMES[2])[1:]
        self.assertTrue(0 < mended.sum() < len(mended))
        rules = "[corner-cases]\nmax-regressions = 0\nmax-failing = 1"
        verb("analyze", "--model", SAMPLE / "lenet5.pt", "--train", SAMPLE, "--project", "fresh")
        for project, baseline in (("sample", "weak"), ("sample", "weak.pt"), ("fresh", "weak")):
            checks = check(rules, "--baseline", baseline, status=1, project=project)["checks"]
            self.assertEqual([c["value"] for c in checks], [mended.sum(), 1])
        self.assertEqual(check(rules, "--baseline", "weak.pt", project="weak")["checks"][0]["value"], 0)
        # A model fails on all of its own finds, so they cannot show that the next one is worse.
        checks = check(rules, "--baseline", "sample", status=1, project="weak")["checks"]
        self.assertEqual(checks[0]["status"], "undefined")
        self.assertAlmostEqual(checks[1]["value"], 1 - mended.mean())


class Page(HTMLParser):
    def __init__(self, project, *flags):
        super().__init__()
        self.tags, self.texts, self.links = set(), [], []
        self.sections = verb("report", "--project", project, "--out", "report.html", *flags)["sections"]
        self.feed((WORK / "report.html").read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


class ReportTest(unittest.TestCase):
    def test_names_stay_text(self):
        page = Page("new", "--title", NAMES[0])
        self.assertNotIn("script", page.tags)
        row = page.texts.index(NAMES[0], page.texts.index("Precision"))
        self.assertEqual(page.texts[row + 1 : row + 4], ["20", "70.00%", "48.1 to 85.5"])
        self.assertLessEqual(set(NAMES), set(page.texts))

    def test_it_holds_the_whole_project_in_one_file(self):
        shutil.copytree(WORK / "sample", WORK / "whole")
        verb("review", "--project", "whole", "--audit", 5)
        verb("mutate", "--project", "whole", "--operators", "weight-noise")
        verb("history", "--example", "--project", "whole")
        page = Page("whole")
        self.assertEqual(page.sections[2:6], ["Overview", "Classes", "Corner cases", "Mutation study"])
        self.assertIn("History", page.sections)
        self.assertNotIn("script", page.tags)
        model = verb("compare", "whole", "whole")["after"]["model_hash"]
        for expected in (model, NAMES[0], "0 of 5 judged", "weight-noise=0.3", "latentlens history"):
            self.assertIn(expected, "\n".join(page.texts))
        pictures = [link for link in page.links if not link.startswith("#")]
        self.assertGreater(len(pictures), 24)
        for link in pictures:
            kind, data = link.split(",")
            self.assertEqual(kind, "data:image/png;base64")
            Image.open(io.BytesIO(base64.b64decode(data, validate=True))).verify()

    def test_it_spares_the_project(self):
        self.assertEqual(run("report", "--project", "new", "--out", "new/project.sqlite").returncode, 2)
        self.assertEqual(verb("analyze", "--project", "new")["sets"]["test"]["count"], 60)


if __name__ == "__main__":
    unittest.main()
