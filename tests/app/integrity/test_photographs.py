"""ResNet-18 on phone photographs of garments gives PyTorch's accuracy and LSCD for each class.

Usage: test_photographs.py PROGRAM PHOTOGRAPHS. It is skipped where the pretrained weights cannot be had.
"""

import hashlib
import json
import os
import sys
import tarfile
import unittest
import urllib.request
from pathlib import Path

import numpy as np
from safetensors.numpy import load, save_file
from workbench import Workbench

PHOTOGRAPHS = Path(sys.argv.pop(1))
WEIGHTS = "timm/resnet18.a1_in1k/resolve/main/model.safetensors"
SHA256 = "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612"
CACHE = Path(os.environ.get("LATENTLENS_CACHE", Path.home() / ".cache/latentlens")) / f"{SHA256}.safetensors"


def pretrained():
    if not CACHE.exists() or hashlib.sha256(CACHE.read_bytes()).hexdigest() != SHA256:
        hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co")
        with urllib.request.urlopen(f"{hub}/{WEIGHTS}", timeout=60) as response:
            content = response.read()
        assert hashlib.sha256(content).hexdigest() == SHA256
        CACHE.parent.mkdir(parents=True, exist_ok=True)
        CACHE.write_bytes(content)
    return load(CACHE.read_bytes())


class PhotographTest(Workbench):
    def setUp(self):
        super().setUp()
        for file in PHOTOGRAPHS.glob("clothing-*.tar.gz"):
            with tarfile.open(file) as archive:
                archive.extractall(self.work, filter="data")
        head = np.load(PHOTOGRAPHS / "clothing_head.npz")
        last = {f"fc.{name}": np.ascontiguousarray(head[name], np.float32) for name in ("weight", "bias")}
        save_file(pretrained() | last, self.work / "model.safetensors")
        self.write("names.txt", "\n".join(head["classes"]))

    def test_the_trial_leads_to_the_true_set_up_and_the_project_keeps_one(self):
        for folder in (self.work / "clothing/train").iterdir():
            for image in sorted(folder.iterdir())[6:]:
                image.unlink()
        data = "--train clothing/train --mean 0.485,0.456,0.406 --std 0.229,0.224,0.225"
        line = f"analyze --model model.safetensors {data}"
        self.refused("Run it with --resize 128 --size 128x128.", line)

        steps = {"input_size": [3, 128, 128], "crop_pct": 1, "interpolation": "bilinear"}
        steps |= {"mean": [0.485, 0.456, 0.406], "std": [0.229, 0.224, 0.225]}
        self.write("config.json", json.dumps({"architecture": "resnet18", "pretrained_cfg": steps}))
        first = self.analyse(model="model.safetensors", data="--train clothing/train")["sets"]
        (self.work / "config.json").unlink()
        for _ in range(2):
            self.assertEqual(self.analyse(model="model.safetensors", data="")["sets"], first)

    def test_each_class(self):
        flags = "--classes names.txt --preset imagenet --size 128 --resize 128"
        result = self.analyse(flags, model="model.safetensors", data="--train clothing")
        sets, first = result["sets"], result["problems"][0]

        expected = json.loads((PHOTOGRAPHS / "expected.json").read_text())["clothing"]
        self.assertAlmostEqual(sets["train"]["accuracy"], expected["train_accuracy"], delta=1e-4)
        ours = {entry["class"]: entry for entry in sets["test"]["per_class"]}
        self.assertEqual(ours.keys(), expected["test"]["per_class"].keys())
        for name, figures in [("all", expected["test"]), *expected["test"]["per_class"].items()]:
            for key in ("count", "accuracy", "lscd"):
                self.assertAlmostEqual(ours.get(name, sets["test"])[key], figures[key], delta=2e-4, msg=name)
        for name, figures in expected["test"]["per_class"].items():
            self.assertAlmostEqual(ours[name]["overlap"], figures["overlap"], delta=2e-4, msg=name)
        self.assertEqual((first["kind"], first["set"], first["class"]), ("weak-class", "test", "shirt"))
        self.assertIn(first["rival"], expected["test"]["per_class"]["shirt"]["most_taken_for"])


if __name__ == "__main__":
    try:
        pretrained()
    except OSError as error:
        print(f"Skipped: {error}")
        sys.exit(77)
    unittest.main()
