"""Writes a network whose logits ignore mirroring, and a version that has lost that."""

import sys
from pathlib import Path

import torch


class Mirrored(torch.nn.Module):
    def __init__(self, mirrors):
        super().__init__()
        torch.manual_seed(0)
        self.mirrors = mirrors
        self.layers = torch.nn.Sequential(
            torch.nn.Flatten(), torch.nn.Linear(28 * 28, 16), torch.nn.ReLU(), torch.nn.Linear(16, 10)
        )

    def forward(self, images):
        return self.layers(images) + self.layers(images.flip(3) if self.mirrors else images)


folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
for name, mirrors in (("mirrored", True), ("plain", False)):
    torch.jit.trace(Mirrored(mirrors).eval(), torch.zeros(2, 1, 28, 28)).save(str(folder / f"{name}.pt"))
