"""Each project that an earlier version wrote still opens, and still gives what it gave then."""

import json
import math
import sys
import tarfile
import tempfile
import unittest
from pathlib import Path

from small_project import verb

PROGRAM = Path(sys.argv.pop(1))
# Times, places and the machine differ from run to run.
PASSING = {"seconds", "path", "device"}
# An order of tests means nothing where all of them fail.
UNDEFINED = ".sets.found.dsa.apfd"


class StoredProjectTest(unittest.TestCase):
    def assert_holds(self, now, then, place):
        """Later versions may add keys."""
        if place.endswith(UNDEFINED):
            self.assertIsNone(now)
        elif isinstance(then, dict):
            for key in then.keys() - PASSING:
                self.assert_holds(now[key], then[key], f"{place}.{key}")
        elif isinstance(then, list):
            for index, (ours, theirs) in enumerate(zip(now, then, strict=True)):
                self.assert_holds(ours, theirs, f"{place}[{index}]")
        elif isinstance(then, float):
            self.assertTrue(
                math.isclose(now, then, rel_tol=1e-4, abs_tol=1e-9), f"{place}: {now}, not {then}"
            )
        else:
            self.assertEqual(now, then, place)

    def test_each_version(self):
        archives = sorted(Path(__file__).parent.glob("project-*.tar.xz"))
        self.assertTrue(archives)
        for file in archives:
            with (
                self.subTest(file.name),
                tempfile.TemporaryDirectory() as name,
                tarfile.open(file) as archive,
            ):
                archive.extractall(name, filter="data")
                for line, then in json.loads(Path(name, "readings.json").read_text()).items():
                    self.assert_holds(verb(PROGRAM, name, line), then, line)
                self.assertTrue(verb(PROGRAM, name, "check rules.toml --draft")["inputs_verified"])
                # The runs' keys hold, or the mutants would be left behind with the earlier vectors.
                mutants = verb(PROGRAM, name, "correlate")
                verb(PROGRAM, name, "analyze --model lenet5.pt")
                self.assert_holds(verb(PROGRAM, name, "correlate")["mutants"], mutants["mutants"], "mutants")
                self.assertIn("History", verb(PROGRAM, name, "report --out report.html")["sections"])
                self.assertEqual(
                    verb(PROGRAM, name, "fuzz --name found --resume --iterations 40")["iterations"], 40
                )


if __name__ == "__main__":
    unittest.main()
