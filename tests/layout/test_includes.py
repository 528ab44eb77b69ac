"""Holds the architecture: dependencies point down, and each library stays in its folder."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LAYERS = [
    "app",
    "plugins",
    "widgets/pages",
    "widgets/space",
    "widgets/charts",
    "widgets/common",
    "widgets/state",
    "core/analyses",
    "core/store",
    "core/fuzz",
    "core/mutation",
    "core/metrics",
    "core/extraction",
    "core/data",
    "core/backends",
    "core/model",
    "core/base",
]
HOMES = {
    r"Q[A-Z]|Qt": ("app/gui", "widgets"),
    r"vtk": ("widgets/space",),
    r"qcustomplot": ("widgets/charts",),
    r"CLI/|indicators/": ("app/cli",),
    r"SQLiteCpp/|sqlite3": ("core/store",),
    r"hwy/|boost/": ("core/metrics",),
    r"opencv2/imgcodecs|matio": ("core/data",),
    r"torch/|ATen/|c10/|caffe2/": ("core/backends/torch",),
    r"onnxruntime": ("core/backends/onnx",),
}


def layer_of(path):
    return next((index for index, layer in enumerate(LAYERS) if path.startswith(layer + "/")), None)


def faults(path, included):
    if layer_of(included) is not None and layer_of(included) < layer_of(path):
        yield f"{path} includes {included}, from a layer above it"
    if included.startswith("core/backends/") and path.split("/")[:3] != included.split("/")[:3]:
        yield f"{path} includes {included}, but back ends are loaded at run time"
    if path.startswith("app/cli/") and included.startswith("widgets/"):
        yield f"{path} includes {included}, but the command line needs no widgets"
    if included.startswith("plugins/") and path.split("/")[:2] != included.split("/")[:2]:
        yield f"{path} includes {included}, but plugins are found at run time"
    if re.match(r"plugins/[^/]+/panel/", path):
        path = "widgets/pages/" + path
    elif path.startswith("plugins/") and included.startswith("widgets/"):
        yield f"{path} includes {included}, but only a plugin's panel may use widgets"
    for pattern, homes in HOMES.items():
        if re.match(pattern, included) and not path.startswith(homes):
            yield f"{path} includes {included}, which belongs in {' or '.join(homes)}"


class IncludesTest(unittest.TestCase):
    def test_the_rules_catch_a_breach(self):
        self.assertTrue(list(faults("core/base/A.h", "core/store/Project.h")))
        self.assertTrue(list(faults("core/store/A.h", "QString")))
        self.assertTrue(list(faults("plugins/a/A.h", "plugins/b/B.h")))
        self.assertTrue(list(faults("plugins/a/A.h", "QString")))
        self.assertFalse(list(faults("plugins/a/panel/A.h", "QString")))

    def test_the_tree_keeps_them(self):
        files = [
            f
            for top in ("app", "core", "plugins", "widgets")
            for f in (ROOT / top).rglob("*")
            if f.suffix in (".h", ".cpp")
        ]
        self.assertGreater(len(files), 100)
        found = [
            fault
            for file in files
            for included in re.findall(r'^#\s*include [<"](.+?)[>"]', file.read_text(), re.MULTILINE)
            for fault in faults(file.relative_to(ROOT).as_posix(), included)
        ]
        self.assertEqual(found, [])


if __name__ == "__main__":
    unittest.main()
