"""The set-up scripts, with stand-ins for the programs that they call."""

import subprocess
import tempfile
import unittest
from pathlib import Path

LIBRARY = Path(__file__).resolve().parents[2] / "packaging/lib/build.sh"


class SetupTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def stand_in(self, name, script):
        (self.folder / name).write_text(f"#!/bin/bash\n{script}\n")
        (self.folder / name).chmod(0o755)

    def shell(self, command):
        environment = {"PATH": f"{self.folder}:/usr/bin:/bin", "HOME": str(self.folder)}
        script = f'set -euo pipefail; source "$0"; {command}'
        return subprocess.run(
            ["bash", "-c", script, LIBRARY], env=environment, capture_output=True, text=True
        )

    def test_the_driver_chooses_cuda_and_the_toolkit_does_not(self):
        self.stand_in("nvcc", "echo release")
        self.stand_in("nvidia-smi", "echo 'NVIDIA-SMI has failed'; exit 9")
        self.assertEqual(self.shell("library_variant").stdout, "cpu\n")
        self.stand_in("nvidia-smi", "echo 'GPU 0: A card'")
        self.assertEqual(self.shell("library_variant").stdout, "cuda\n")

    def test_an_interrupted_installation_is_done_again_and_a_finished_one_is_not(self):
        self.stand_in("micromamba", 'echo run >>~/runs; mkdir -p "$4"; [[ -e ~/online ]]')
        failed = self.shell("ensure_environment cpu libraries cpu")
        self.assertEqual(failed.returncode, 2)
        self.assertIn("run this again", failed.stderr)
        (self.folder / "online").touch()
        prefixes = {self.shell("ensure_environment cpu libraries cpu").stdout for _ in range(2)}
        self.assertEqual(len(prefixes), 1)
        self.assertEqual((self.folder / "runs").read_text(), "run\nrun\n")

    def test_packages_that_cannot_be_installed_are_named(self):
        self.stand_in("apt-get", "exit 100")
        self.stand_in("sudo", "exit 1")
        result = self.shell("install_packages xvfb xauth")
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("sudo apt-get install xvfb xauth", result.stderr)

    def test_a_download_with_another_hash_is_not_used(self):
        self.stand_in("curl", 'echo changed >"$8"')
        result = self.shell("download source ~/file 0123")
        self.assertIn("expected SHA-256", result.stderr)
        self.assertFalse((self.folder / "file").exists())


if __name__ == "__main__":
    unittest.main()
