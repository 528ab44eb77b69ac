"""The robustness table, held to Pillow and PyTorch, and its way into the problems, the gate and compare."""

import io
import unittest

import numpy as np
from PIL import Image, ImageFilter, ImageOps
from workbench import NAMES, SAMPLE, TEST, Workbench, as_input, sample_network

NETWORK, MEAN, DEVIATION = sample_network()


def compressed(image):
    saved = io.BytesIO()
    image.save(saved, "JPEG", quality=8)
    return Image.open(saved)


CHANGES = {
    "rotate=90": lambda image: image.transpose(Image.Transpose.ROTATE_90),
    "rotate=-20": lambda image: image.rotate(-20, Image.Resampling.BILINEAR),
    "exposure=0.25": lambda image: image.point(lambda value: round(value / 4)),
    "blur=5": lambda image: image.filter(ImageFilter.GaussianBlur(1.4)),
    "jpeg=8": compressed,
    "mirror=1": ImageOps.mirror,
}


def right_under(change):
    images = np.stack([np.asarray(change(Image.fromarray(image)), np.uint8) for image in TEST[0]])
    return NETWORK((as_input(images) - MEAN) / DEVIATION).argmax(1).numpy() == TEST[1]


class RobustnessTest(Workbench):
    def setUp(self):
        super().setUp()
        self.analyse()

    def table(self, *conditions):
        return self.verb("robustness --project p", *(f"--condition={one}" for one in conditions))

    def test_the_table_is_that_of_pillow_and_pytorch(self):
        result, clean = self.table(*CHANGES), right_under(lambda image: image)
        self.assertAlmostEqual(result["clean"]["accuracy"], clean.mean())
        for (name, change), ours in zip(CHANGES.items(), result["conditions"], strict=True):
            # Rounding may tip one image of the 150.
            self.assertAlmostEqual(ours["accuracy"], right_under(change).mean(), delta=0.007, msg=name)
        turned, ours = right_under(CHANGES["rotate=90"]), result["conditions"][0]
        self.assertEqual(ours["broken"], [str(row) for row in np.flatnonzero(clean & ~turned)])
        self.assertAlmostEqual(ours["per_class"][8]["accuracy"], turned[TEST[1] == 8].mean())

    def test_each_scene_runs_and_a_neutral_strength_changes_nothing(self):
        neutral = ["rotate=360", "exposure=1", "resolution=100", "white-balance=1"]
        neutral += [
            f"{name}=0"
            for name in ("blur", "motion-blur", "noise", "shadow", "occluder", "crop", "perspective", "glare")
        ]
        self.assertEqual([one["broken"] for one in self.table(*neutral)["conditions"]], [[]] * len(neutral))
        outdoor = self.verb("robustness --project p --scene outdoor")["conditions"]
        broken = {one["name"] for one in outdoor if one["broken"]}
        self.assertEqual(broken, {one["name"] for one in outdoor})
        self.assertEqual(self.table()["conditions"][0]["name"], "fog")
        self.assertEqual(self.table("rotate=90", "rotate=45", "rotate=1")["first_falls"], ["rotate=45"])

    def test_a_photograph_is_changed_as_it_is_seen(self):
        exif = Image.Exif()
        exif[0x0112] = 6
        for index, (image, label) in enumerate(zip(*TEST, strict=True)):
            (self.work / "phone" / NAMES[label]).mkdir(parents=True, exist_ok=True)
            Image.fromarray(np.rot90(image)).save(
                self.work / "phone" / NAMES[label] / f"{index}.png", exif=exif
            )
        self.verb("analyze --project p --exif --test phone")
        self.assertAlmostEqual(
            self.table("mirror=1")["conditions"][0]["accuracy"], right_under(ImageOps.mirror).mean()
        )

    def test_answers_are_kept_and_a_changed_image_is_refused(self):
        first = self.table("noise=40")
        np.savez(self.work / "test", images=TEST[0][::-1], labels=TEST[1])
        self.assertEqual(self.table("noise=40.0"), first)
        self.refused("has changed", "robustness --project p --condition noise=41")
        for typed, cause in (
            ("rotat=9", "Choose one of"),
            ("jpeg=0", "from 1 to 100"),
            ("fog=1.5", "whole"),
            ("blur", "blur=2"),
        ):
            self.refused(cause, "robustness --project p --condition", typed)

    def test_a_severe_loss_is_a_problem_and_fails_the_gate(self):
        turned = right_under(CHANGES["rotate=90"]).mean()
        heading = "[sets.test.conditions."
        self.write(
            "rules.toml", f'{heading}"rotate=90"]\nmin-accuracy = 0.5\n{heading}"jpeg=95"]\nmax-loss = 0.03'
        )
        checks = self.verb("check rules.toml --project p", status=1)["checks"]
        self.assertEqual(
            [(one["condition"], one["status"]) for one in checks],
            [("rotate=90", "failed"), ("jpeg=95", "passed")],
        )
        self.assertAlmostEqual(checks[0]["value"], turned)
        problems = [
            one for one in self.verb("diagnose --project p")["problems"] if one["kind"] == "condition"
        ]
        self.assertEqual([one["title"] for one in problems], [f"Under rotate=90: {turned:.0%} right"])
        self.write("rules.toml", f'{heading}"rotate"]\nmax-loss = 0.1')
        self.refused("Line 1", "check rules.toml --project p")

    def test_it_joins_compare_and_the_report(self):
        self.write_other_model("other.pt")
        (row,) = self.verb("compare p other.pt --condition mirror=1")["conditions"]
        self.assertAlmostEqual(row["before"], right_under(ImageOps.mirror).mean())
        self.verb(
            "analyze --project q --preset fashion-mnist --model other.pt --train train.npz --test test.npz",
            "--classes",
            SAMPLE / "classes.txt",
        )
        self.assertEqual(self.verb("compare p q")["conditions"], [])
        self.verb("robustness --project q --condition mirror=1")
        self.assertEqual(self.verb("compare p q")["conditions"], [row])
        self.assertAlmostEqual(row["accuracy_change"], row["after"] - row["before"])
        self.verb("fuzz --project q --calls 500")
        self.refused("fail already", "robustness --project q --set fuzz-1")
        self.assertIn("Robustness", self.verb("report --project q --out report.html")["sections"])
        self.assertNotIn("Out of date", (self.work / "report.html").read_text())
        (self.work / "m.pt").unlink()
        self.write("rules.toml", '[sets.test.conditions."noise=5"]\nmax-loss = 1')
        self.assertEqual(
            self.verb("check rules.toml --project p --stored", status=1)["checks"][0]["value"], None
        )


if __name__ == "__main__":
    unittest.main()
