"""What a project stores keeps its meaning: its settings, its class names and its arrays."""

import shutil
import unittest

from workbench import NAMES, Workbench, figures, sample_network

NETWORK, MEAN, DEVIATION = sample_network()
RIGHT = figures(lambda pixels: NETWORK((pixels - MEAN) / DEVIATION))


def zero_some(file):
    with file.open("r+b") as opened:
        opened.seek(256)
        opened.write(bytes(1024))


class StoredTest(Workbench):
    def test_a_model_that_is_given_again_keeps_its_settings(self):
        NETWORK.save(str(self.work / "bare.pt"))
        first = self.analyse(f"--layer fc2 --mean {MEAN} --std {DEVIATION}", model="bare.pt")
        shutil.copy(self.work / "bare.pt", self.work / "copy.pt")
        for model in ("bare.pt", "copy.pt"):
            self.assertEqual(self.analyse(model=model, data="")["sets"], first["sets"])
        self.write_other_model("copy.pt")
        retrained = self.analyse(model="copy.pt", data="")
        stated = (
            f"--model copy.pt --train train.npz --test test.npz --layer fc2 --mean {MEAN} --std {DEVIATION}"
        )
        self.assertEqual(retrained["sets"], self.verb(f"analyze {stated}")["sets"])
        self.assertEqual(
            self.analyse("--reset --preset fashion-mnist", model="copy.pt", data="")["dimensions"], 10
        )

    def test_swapped_names_do_not_change_what_is_right(self):
        self.write_folders()
        self.write("names.txt", "\n".join(NAMES))
        self.assert_figures(self.analyse("--classes names.txt", data="--train data"), RIGHT)
        self.write("names.txt", "\n".join([NAMES[1], NAMES[0], *NAMES[2:]]))
        self.refused('"Trouser" is output 1', "analyze --project p --classes names.txt")
        self.assert_figures(self.verb("analyze --project p"), RIGHT)

    def test_names_move_only_by_force_and_never_under_a_campaign(self):
        self.write("names.txt", "\n".join(NAMES))
        self.write("reversed.txt", "\n".join(NAMES[::-1]))
        self.write("renamed.txt", "\n".join("abcdefghij"))
        self.analyse("--classes names.txt")
        self.refused("changes what the stored labels mean", "analyze --project p --classes reversed.txt")
        self.assertEqual(
            self.verb("analyze --project p --classes reversed.txt --force")["classes"], NAMES[::-1]
        )
        self.verb("fuzz --project p --name found --iterations 40")
        self.refused("stored under the earlier names", "analyze --project p --classes names.txt --force")
        self.assertEqual(
            self.verb("analyze --project p --classes renamed.txt")["sets"]["found"]["accuracy"], 0
        )
        # The cases still bear the first names, which must not draw them to other outputs.
        self.refused("stored under the earlier names", "analyze --project p --classes names.txt --force")

    def test_damaged_arrays_are_refused_or_made_again(self):
        surprise = self.analyse("--metrics dsa")["sets"]["test"]["dsa"]
        for file in self.work.glob("p/runs/*/scores.npy"):
            file.write_bytes(file.read_bytes()[:-400] + bytes(400))
        self.assertEqual(self.verb("analyze --project p --metrics dsa")["sets"]["test"]["dsa"], surprise)
        for file in self.work.glob("p/runs/*/latents.npy"):
            zero_some(file)
        self.refused("checksum", "analyze --project p")
        self.assert_figures(self.verb("analyze --project p --set train=train.npz"), RIGHT)

    def test_damaged_mutants_and_cases_are_refused(self):
        self.analyse()
        runs = set(self.work.glob("p/runs/*/latents.npy"))
        self.verb("mutate --project p --operators weight-noise")
        for file in set(self.work.glob("p/runs/*/latents.npy")) - runs:
            zero_some(file)
        self.assertIn("checksum", str(self.verb("correlate --project p")["left_out"]))
        self.verb("fuzz --project p --name found --iterations 40")
        zero_some(self.work / "p/campaigns/1/cases.pack")
        self.refused("checksum", "replay --project p --set found")
        self.refused("checksum", "fuzz --project p --name found --resume --iterations 50")


if __name__ == "__main__":
    unittest.main()
