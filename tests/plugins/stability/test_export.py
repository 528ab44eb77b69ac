"""The export of forests, on stand-ins. FormatsTest checks real exports against scikit-learn's answers."""

import json
import sys
import tempfile
import unittest
from pathlib import Path
from types import SimpleNamespace

import numpy as np

sys.modules["torch"] = None  # The export must work without it.
sys.path.insert(0, str(Path(__file__).resolve().parents[3] / "resources/scripts"))
from export_model import ExportError, export_forest  # noqa: E402


class DecisionTreeClassifier:
    n_outputs_, n_features_in_ = 1, 2
    classes_ = np.array([3.0, 7.0])
    tree_ = SimpleNamespace(
        children_left=np.array([1, -1, -1]),
        children_right=np.array([2, -1, -1]),
        feature=np.array([1, -2, -2]),
        threshold=np.array([np.inf, -2, -2]),
        value=np.array([[[4.0, 4.0]], [[3.0, 1.0]], [[0.25, 0.75]]]),
    )


class ExportTest(unittest.TestCase):
    def test_counts_become_shares_and_the_file_is_strict_json(self):
        with tempfile.TemporaryDirectory() as folder:
            export_forest(DecisionTreeClassifier(), Path(folder, "tree.json"))
            model = json.loads(Path(folder, "tree.json").read_text(), parse_constant=self.fail)
        self.assertEqual(model["classes"], ["3", "7"])
        self.assertEqual(model["trees"][0]["value"][1:], [[0.75, 0.25], [0.25, 0.75]])

    def test_other_models_are_refused_by_name(self):
        with self.assertRaisesRegex(ExportError, "A Pipeline cannot be exported"):
            export_forest(type("Pipeline", (), {})(), "unused.json")
        with self.assertRaisesRegex(ExportError, "must be fitted"):
            export_forest(type("RandomForestClassifier", (), {})(), "unused.json")


if __name__ == "__main__":
    unittest.main()
