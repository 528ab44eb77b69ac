"""Writes small steering models for both runtimes, and what forward hooks find when the frames are flipped."""

import json
import sys
import warnings
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import nn

FOLDER, EXAMPLE = map(Path, sys.argv[1:3])
FOLDER.mkdir(parents=True, exist_ok=True)
warnings.simplefilter("ignore")
torch.manual_seed(0)
torch.set_grad_enabled(False)


class Ending(nn.Module):
    def __init__(self, net, function):
        super().__init__()
        self.net, self.function = net, function

    def forward(self, x):
        return self.function(self.net, x)


def save(name, model):
    example = torch.rand(2, 3, 16, 32)
    torch.jit.trace(model.eval(), example).save(FOLDER / f"{name}.pt")
    axes = {"x": {0: "batch"}}
    torch.onnx.export(
        model, example, FOLDER / f"{name}.onnx", dynamo=False, input_names=["x"], dynamic_axes=axes
    )


def observe(inputs, per_position):
    layers = []

    def record(_module, _input, output):
        low, high = (end.view(-1, *[1] * (output.dim() - 1)) for end in output.flatten(1).aminmax(dim=1))
        scaled = (output - low) / (high - low)
        layers.append(scaled.flatten(1) if per_position or output.dim() == 2 else scaled.mean((2, 3)))

    hooks = [net[index].register_forward_hook(record) for index in (1, 3, 7)]
    angles = net(inputs)[:, 0]
    for hook in hooks:
        hook.remove()
    return angles, torch.cat(layers, 1)


net = nn.Sequential(
    *(nn.Conv2d(3, 12, 3, 2), nn.ELU(0.7), nn.Conv2d(12, 40, 3), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten()),
    *(nn.Linear(40 * 2 * 6, 60), nn.ELU(inplace=True), nn.Linear(60, 1)),
)
for parameter in net.parameters():
    parameter *= 3
save("plain", net)
save("sigmoid", Ending(net, lambda net, x: 2 * torch.sigmoid(net(x)) - 1))
save("squeezed", Ending(net, lambda net, x: net(x).squeeze()))
save("throttle-first", Ending(net, lambda net, x: torch.cat([x.mean((1, 2, 3))[:, None], net(x)], 1)))
save("antisymmetric", Ending(net, lambda net, x: net(x) - net(x.flip(3))))
save("broken", Ending(net, lambda net, x: net(x) * float("nan")))

frames = [Image.open(file) for file in sorted((EXAMPLE / "frames").iterdir())[::6]]
pixels = np.stack([frame.resize((32, 16), Image.Resampling.BILINEAR) for frame in frames])
inputs = torch.from_numpy(pixels).permute(0, 3, 1, 2) / 127.5 - 1
expected = {}
for kind, per_position in (("channels", False), ("positions", True)):
    (angles, untouched), (flipped_angles, flipped) = (
        observe(x, per_position) for x in (inputs, inputs.flip(3))
    )
    baseline = (untouched > 0.6).any(0)
    expected[kind] = {
        "neurons": len(baseline),
        "covered": int(baseline.sum()),
        "inc": ((flipped > 0.6) & ~baseline).sum(1).tolist(),
    }
    assert sum(expected[kind]["inc"]) > 0
expected |= {"untouched": angles.tolist(), "flipped": flipped_angles.tolist()}
(FOLDER / "expected.json").write_text(json.dumps(expected))
