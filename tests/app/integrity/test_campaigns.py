"""Scenes, budgets, validity, and renaming and deleting campaigns."""

import unittest
from collections import Counter

import numpy as np
from workbench import SAMPLE, TEST, Workbench


class CampaignsTest(Workbench):
    def setUp(self):
        super().setUp()
        self.analyse()

    def cases(self, name, order="found"):
        return self.verb(f"review --project p --set {name} --list 100000 --order {order}")["cases"]

    def test_a_default_campaign_is_faithful_and_as_mild_as_can_be(self):
        for name, flags in (("tiny", ""), ("paper", "--scene paper"), ("camera", "--scene camera")):
            self.assertEqual(self.verb(f"fuzz --project p --name {name} --calls 3000 {flags}")["scene"], name)
            replayed = self.verb(f"replay --project p --set {name}")
            self.assertEqual(replayed["identical"], replayed["count"])
        judged = self.verb("validate --project p --epochs 1 --checks fidelity")["sets"]
        self.assertEqual([judged[name]["valid_share"] for name in ("tiny", "camera")], [1, 1])
        self.assertLess(judged["paper"]["valid_share"], 0.8)
        self.assertLess(max(one["fidelity"] for one in judged["paper"]["invalid"]), 0.5)
        self.assertEqual(
            self.verb("review --project p --set paper --validity invalid")["count"],
            judged["paper"]["invalid_by"]["fidelity"],
        )
        # The exhaustive search seldom finds anything milder than bisection has.
        tiny, paper = (self.verb(f"shrink --project p --set {name}") for name in ("tiny", "paper"))
        self.assertLess(tiny["milder"] / tiny["count"], paper["milder"] / paper["count"] / 2)

    def test_strange_images_are_invalid_where_the_autoencoder_passes_them(self):
        np.savez(self.work / "dim", images=(255 - TEST[0]) // 3)
        self.verb("analyze --project p --set dim=dim.npz")
        judged = self.verb("validate --project p --epochs 1")["sets"]
        self.verb("export --project p --set dim --suspects unfamiliar --out far.csv")
        listed = {line.split(",")[1] for line in (self.work / "far.csv").read_text().splitlines()[1:]}
        self.assertEqual(
            {one["sample"] for one in judged["dim"]["invalid"] if "familiarity" in one["fails"]}, listed
        )
        self.assertLess(judged["dim"]["invalid_by"]["autoencoder"], len(listed))
        self.assertGreaterEqual(judged["test"]["valid_share"], 0.98)

    def test_the_budget_is_announced_and_can_be_lengthened(self):
        self.assertLessEqual(self.verb("fuzz --project p --dry-run")["likely_seconds"], 120)
        planned = self.verb("fuzz --project p --dry-run --scene paper --iterations 50")
        self.assertAlmostEqual(planned["likely_seconds"], 1000 / planned["calls_per_second"], places=5)
        self.assertEqual(self.verb("campaigns --project p")["campaigns"], [])
        first = self.verb("fuzz --project p --name a --transformations contrast --iterations 7")
        self.assertEqual(first["iterations"], 7)
        self.assertEqual(self.verb("fuzz --project p --more")["iterations"], 15_007)
        self.refused("budget of its own", "fuzz --project p --more --calls 5")
        self.refused('its --scene is "tiny"', "fuzz --project p --name a --scene paper")
        self.refused("least fidelity", "fuzz --project p --min-fidelity 1 --transformations fog --calls 5")
        self.refused("--resume in place of --more", "fuzz --project p --more")

    def test_the_outlook_foretells_new_kinds(self):
        half = self.verb("fuzz --project p --name a --scene camera --calls 6000")["kinds"]
        kinds = Counter(
            (one["class"], one["predicted"], one["recipe"].split()[-1].split(":")[0])
            for one in self.cases("a")
        )
        self.assertEqual((half["seen"], half["seen_once"]), (len(kinds), list(kinds.values()).count(1)))
        came = (
            self.verb("fuzz --project p --name a --calls 12000 --scene camera")["kinds"]["seen"]
            - half["seen"]
        )
        self.assertLess(abs(np.log(half["expected"] / came)), np.log(2))

    def test_it_aims_at_a_problem(self):
        self.verb("analyze --project p --test", SAMPLE / "test-images-idx3-ubyte.gz")
        problem = next(
            one for one in self.verb("diagnose --project p")["problems"] if one["kind"] == "weak-class"
        )
        self.verb("fuzz --project p --name a --calls 1000 --problem", problem["id"])
        self.assertEqual({one["class"] for one in self.cases("a")}, {problem["class"]})
        self.refused("no problem with the id", "fuzz --project p --problem slice-0")

    def test_renaming_keeps_everything_and_deleting_asks(self):
        for name in "ab":
            self.verb(f"fuzz --project p --name {name} --calls 1000")
        self.verb("review --project p --set a --case 1 --judge real")
        self.verb("tag --project p --set a --sample 2 --name odd")
        before = self.cases("a")
        for taken in ("b", "test"):
            self.refused("Choose another name", f"campaigns --project p --set a --rename {taken}")
        self.refused("either --rename or --delete", "campaigns --project p --delete")
        self.verb("campaigns --project p --set a --rename night")
        self.assertEqual(self.cases("night"), before)
        self.assertEqual(self.verb("export --project p --set night --tag odd --out odd.csv")["count"], 1)
        self.verb("fuzz --project p --name night --calls 1500")

        self.refused("1 verdict and 1 tag", "campaigns --project p --set night --delete")
        self.verb("replay --project p --set b")
        self.verb("campaigns --project p --set b --delete")
        self.assertNotIn("Replay", self.verb("report --project p --out report.html")["sections"])
        self.assertEqual(list(self.verb("analyze --project p")["sets"]), ["train", "test", "night"])
        self.assertEqual(self.verb("campaigns --project p --set night --delete --force")["campaigns"], [])
        self.assertEqual(list((self.work / "p/campaigns").iterdir()), [])
        self.verb("fuzz --project p --name night --calls 1000")
        self.assertEqual(self.verb("review --project p --verdict real")["count"], 0)


if __name__ == "__main__":
    unittest.main()
