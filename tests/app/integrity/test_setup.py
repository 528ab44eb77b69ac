"""Evidence of a wrong set-up stops the run, and the flags that it prints give PyTorch's figures."""

import re
import shlex
import unittest

import numpy as np
import torch
from PIL import Image
from torch import nn
from workbench import TEST, TRAIN, Workbench, as_input, figures, sample, sample_network

NETWORK, MEAN, DEVIATION = sample_network()
DATA = "--train train.npz --test test.npz"


def trained(pool, adapts=False):
    torch.manual_seed(0)
    network = nn.Sequential(
        *(nn.Conv2d(1, 6, 5), nn.ReLU(), pool(2), nn.Conv2d(6, 16, 5), nn.ReLU(), pool(2)),
        *(nn.AdaptiveAvgPool2d(4) if adapts else nn.Identity(), nn.Flatten()),
        *(nn.Linear(256, 120), nn.ReLU(), nn.Linear(120, 84), nn.ReLU(), nn.Linear(84, 10)),
    )
    images, labels = sample("train", 3000)
    inputs, targets = as_input(images), torch.tensor(labels)
    optimiser = torch.optim.Adam(network.parameters(), 0.003)
    for _ in range(6):
        for batch in torch.randperm(len(inputs)).split(64):
            optimiser.zero_grad()
            nn.functional.cross_entropy(network(inputs[batch]), targets[batch]).backward()
            optimiser.step()
    return network.eval()


def resized(split, side):
    images = [np.array(Image.fromarray(image).resize((side, side), Image.BILINEAR)) for image in split[0]]
    return np.stack(images), split[1]


class Around(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.network, self.function = NETWORK, function

    def forward(self, images):
        return self.function(self.network, images)


class SetupTest(Workbench):
    def save(self, function):
        torch.jit.trace(Around(function).eval(), as_input(TEST[0][:2])).save(str(self.work / "own.pt"))

    def mended(self, cause, line):
        flags = re.search(r"Run it with (.*?)\.(?: If|$)", self.refused(cause, line), re.MULTILINE)[1]
        return self.verb(line, *shlex.split(flags))

    def test_a_model_that_takes_bytes(self):
        self.save(lambda network, images: network((images / 255 - MEAN) / DEVIATION))
        right = figures(lambda pixels: NETWORK((pixels - MEAN) / DEVIATION))
        line = f"analyze --model own.pt {DATA}"
        for flags in ("", "--preset signed", "--force"):
            with self.subTest(flags):
                self.assert_figures(self.mended("The normalisation looks wrong", f"{line} {flags}"), right)

    def test_a_stated_setting_can_be_forced_until_it_changes(self):
        self.save(lambda network, images: network((images / 255 - MEAN) / DEVIATION))
        result = self.analyse("--preset signed --force", model="own.pt")
        self.assert_figures(
            result, figures(lambda pixels: NETWORK(((2 * pixels - 1) / 255 - MEAN) / DEVIATION))
        )
        self.assertIn("better-preprocessing", [finding["code"] for finding in result["findings"]])
        self.verb("analyze --project p --set again=test.npz")
        self.refused("The normalisation looks wrong", "analyze --project p --preset none")

    def test_a_missing_normalisation_that_accuracy_hides(self):
        self.save(lambda network, images: network(images))
        self.refused("The normalisation looks wrong", f"analyze --model own.pt {DATA}")

    def test_a_mean_in_bytes_needs_its_scale(self):
        self.refused("--scale 255", f"analyze --model m.pt {DATA} --no-predictions --mean 73 --std 90")

    def test_the_pooling_of_weights(self):
        line = f"analyze --model own.pth --preset none {DATA}"
        network = trained(nn.MaxPool2d)
        torch.save(network.state_dict(), self.work / "own.pth")
        self.assert_figures(self.mended("The pooling looks wrong", f"{line} --project p"), figures(network))
        self.assert_figures(self.verb("analyze --project p --model own.pth"), figures(network))
        self.verb("fuzz --project p --name found --iterations 30")
        self.assertEqual(
            self.verb("analyze --project p --set again=test.npz")["sets"]["found"]["accuracy"], 0
        )
        network = trained(nn.AvgPool2d)
        torch.save(network.state_dict(), self.work / "own.pth")
        self.assert_figures(self.verb(line), figures(network))

    def test_the_size_of_a_network_that_takes_any(self):
        network = trained(nn.MaxPool2d, adapts=True)
        torch.jit.script(network).save(str(self.work / "own.pt"))
        line = f"analyze --model own.pt {DATA}"
        self.assert_figures(self.verb(line), figures(network))
        large = [resized(split, 36) for split in (TRAIN, TEST)]
        for name, (images, labels) in zip(("train", "test"), large, strict=True):
            np.savez(self.work / name, images=images, labels=labels)
        right = figures(network, *(resized(split, 28) for split in large))
        self.assert_figures(self.mended("The input size looks wrong", line), right)

    def test_an_auxiliary_output_comes_first(self):
        self.save(lambda network, images: (network(images.roll(3, 3)), network(images)))
        line = f"analyze --model own.pt --mean {MEAN} --std {DEVIATION} {DATA}"
        right = figures(lambda pixels: NETWORK((pixels - MEAN) / DEVIATION))
        self.assert_figures(self.mended("--output 1", line), right)
        self.refused("The output looks wrong", f"{line} --output 0")

    def test_probabilities_are_no_latent_space(self):
        self.save(
            lambda network, images: (network(images).softmax(1) + network(images.flip(3)).softmax(1)) / 2
        )
        self.refused("--layer", f"analyze --model own.pt --preset fashion-mnist {DATA}")

    def test_a_configuration_that_cannot_be_followed(self):
        self.save(lambda network, images: network((images - MEAN) / DEVIATION))
        right = figures(lambda pixels: NETWORK((pixels - MEAN) / DEVIATION))
        line = f"analyze --model own.pt {DATA}"
        self.write("preprocessor_config.json", '{"image_mean": [')
        self.refused("State the preprocessing", line)
        self.assert_figures(self.verb(line, "--preset", "none"), right)

    def test_statistics_that_tracing_has_moved(self):
        network = nn.Sequential(nn.BatchNorm2d(1), NETWORK).train()
        network[0].running_mean.fill_(MEAN)
        network[0].running_var.fill_(DEVIATION**2)
        torch.jit.trace(network, as_input(TEST[0][:8]), check_trace=False).save(str(self.work / "own.pt"))
        line = f"analyze --model own.pt --preset none {DATA}"
        self.refused("call eval()", line)
        self.verb(line, "--force")

    def test_two_exchanged_labels(self):
        labels = np.choose(TRAIN[1], [0, 8, 2, 3, 4, 5, 6, 7, 1, 9])
        np.savez(self.work / "train", images=TRAIN[0], labels=labels)
        line = "analyze --model m.pt --train train.npz"
        self.refused('"1" is output 8, "8" is output 1', line)
        self.write("names.txt", "\n".join("0823456719"))
        accuracy = figures(lambda pixels: NETWORK((pixels - MEAN) / DEVIATION), test=TRAIN)[0]
        self.assertAlmostEqual(
            self.verb(line, "--classes", "names.txt")["sets"]["train"]["accuracy"], accuracy
        )


if __name__ == "__main__":
    unittest.main()
