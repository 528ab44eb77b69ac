"""Writes weights as users save them, with PyTorch's answers. Usage: make_weights.py FOLDER"""

import argparse
import copy
import datetime
import os
import sys
from pathlib import Path
from typing import Any
from unittest import mock

import numpy
import torch
import torchvision
from answers import expect, trained
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional

FOLDER = Path(sys.argv[1])
DIGIT = (1, 28, 28)
OLD_FORMAT = {"_use_new_zipfile_serialization": False}
TRAINING_STATE = {
    "loss_fn.pos_weight": torch.ones(7),
    "class_weights": torch.ones(7),
    "train_acc.tp": torch.zeros(7, dtype=torch.long),
    "val_loss.mean_value": torch.tensor(0.5),
    "scores.confmat": torch.zeros(7, 7, dtype=torch.long),
}


def lenet(pooled: int = 256, pool: Any = nn.AvgPool2d) -> nn.Module:
    """Its names sort as 0, 11, 3, 7, 9, which is not their order."""
    return nn.Sequential(
        *(nn.Conv2d(1, 6, 5), nn.ReLU(), pool(2), nn.Conv2d(6, 16, 5), nn.ReLU(), pool(2)),
        *(nn.Flatten(), nn.Linear(pooled, 120), nn.ReLU(), nn.Linear(120, 84), nn.ReLU(), nn.Linear(84, 7)),
    )


class Stn(nn.Module):
    def __init__(self, classes: int, align_corners: bool) -> None:
        super().__init__()
        self.align_corners = align_corners
        self.locate = nn.Sequential(
            *(
                nn.Conv2d(3, 8, 7),
                nn.MaxPool2d(2),
                nn.ReLU(),
                nn.Conv2d(8, 10, 5),
                nn.MaxPool2d(2),
                nn.ReLU(),
            ),
            *(nn.Flatten(), nn.Linear(160, 32), nn.ReLU(), nn.Linear(32, 6)),
        )
        self.locate[-1].bias.data = torch.tensor([0.8, 0, 0, 0, 0.8, 0])
        self.body = nn.Sequential()
        for given, made, kernel in (3, 100, 5), (100, 150, 3), (150, 250, 3):
            self.body.extend(
                [nn.Conv2d(given, made, kernel), nn.LeakyReLU(), nn.MaxPool2d(2), nn.BatchNorm2d(made)]
            )
        self.body.extend([nn.Flatten(), nn.Linear(1000, 350), nn.ReLU(), nn.Linear(350, classes)])

    def forward(self, x: Tensor) -> Tensor:
        grid = functional.affine_grid(self.locate(x).view(-1, 2, 3), x.shape, self.align_corners)
        return self.body(functional.grid_sample(x, grid, align_corners=self.align_corners))


class MakesAFolder:
    """Unpickling this leaves a folder behind."""

    def __reduce__(self) -> tuple[Any, ...]:
        return os.mkdir, (str(FOLDER / "code-was-run"),)


def save(name: str, contents: Any, **options: Any) -> Path:
    if name.endswith(".safetensors"):
        save_file(contents, FOLDER / name, metadata={"format": 'say "pt"'})
    else:
        torch.save(contents, FOLDER / name, **options)
    return FOLDER / name


def prefixed(prefix: str, model: nn.Module) -> dict[str, Tensor]:
    return {prefix + name: tensor for name, tensor in model.state_dict().items()}


def checkpoint(model: nn.Module) -> dict[str, Any]:
    optimiser = torch.optim.Adam(model.parameters(), lr=0)
    model(torch.randn(1, *DIGIT)).sum().backward()
    optimiser.step()
    circle: list[Any] = []
    circle.append(circle)
    return {
        "epoch": 3,
        "args": argparse.Namespace(
            rate=0.1, folder=Path("runs"), tags={"a"}, seed=2**80, flags=frozenset([1])
        ),
        "optimizer": optimiser.state_dict(),
        "best": numpy.float64(0.9),
        "history": numpy.arange(5),
        "saved": datetime.date(2020, 1, 2),
        "random": torch.get_rng_state(),
        "others": [circle, b"bytes", bytearray(3), -70000, None, True, MakesAFolder()],
        "state_dict": model.state_dict(),
    }


def make_containers(model: nn.Module) -> None:
    weights = model.state_dict()
    # All in one storage, at offsets, and the matrices column by column.
    pool = torch.cat([(t.t() if t.dim() == 2 else t).flatten() for t in weights.values()])
    pieces = zip(weights.items(), pool.split([t.numel() for t in weights.values()]), strict=True)
    views = {name: p.view(t.shape[::-1]).t() if t.dim() == 2 else p.view(t.shape) for (name, t), p in pieces}
    average = prefixed("ema.module.", lenet()) | {"ema.decay": torch.tensor(0.99)}
    files = [
        save("plain.pth", weights),
        save("old.pth", weights, **OLD_FORMAT),
        save("plain.safetensors", weights),
        save("parameters.pth", dict(model.named_parameters())),
        save("parallel.pth", {"model": prefixed("module.", model)}),
        save("compiled.safetensors", prefixed("_orig_mod.module.", model)),
        save("lightning.ckpt", {"state_dict": prefixed("model.", model)}),
        save("in-a-list.pth", [3, {"net": weights}]),
        save("views.pth", views),
        save("views-old.pth", views, **OLD_FORMAT),
        save("checkpoint.pth", checkpoint(model)),
        save("checkpoint-old.pth", checkpoint(model), **OLD_FORMAT),
        save("protocol-5.pth", checkpoint(model), pickle_protocol=5),
        save("two.pth", {"model_ema": lenet().state_dict(), "model": weights}),
        save("twice.pth", {"model": weights, "best": copy.deepcopy(weights)}),
        save("loss.ckpt", {"state_dict": prefixed("model.", model) | {"criterion.weight": torch.ones(7)}}),
        save("metrics.safetensors", weights | TRAINING_STATE),
        save("ema.ckpt", {"state_dict": average | prefixed("model.", model) | TRAINING_STATE}),
    ]
    with mock.patch("torch.serialization.location_tag", lambda _: "cuda:1"):
        files += [save("cuda.pth", weights), save("cuda-old.pth", weights, **OLD_FORMAT)]
    assert all(b"cuda:1" in file.read_bytes() for file in files[-2:])
    for file in files:
        expect(file, model, DIGIT, [(name, model[int(name)]) for name in ("0", "3", "7")])
    for name, kind in ("half", torch.half), ("bfloat16", torch.bfloat16), ("double", torch.double):
        cast = copy.deepcopy(model).to(kind)
        files = [save(f"{name}.{end}", cast.state_dict()) for end in ("pth", "safetensors")]
        files.append(save(f"{name}-old.pth", cast.state_dict(), **OLD_FORMAT))
        for file in files:
            expect(file, cast.float(), DIGIT)


def make_networks() -> None:
    for classes, align_corners in (43, False), (10, True):
        stn = trained(Stn(classes, align_corners))
        expect(save(f"stn-{classes}.pth", stn.state_dict()), stn, (3, 32, 32))
    for depth, classes, end in (18, 3, "safetensors"), (34, 1000, "pth"), (50, 11, "pth"):
        resnet = trained(torchvision.models.get_model(f"resnet{depth}", num_classes=classes))
        if depth == 34:
            resnet.conv1 = nn.Conv2d(1, 64, 7, 2, 3, bias=False)
            resnet.fc = nn.Sequential(nn.Dropout(), resnet.fc).eval()
        file = save(f"resnet{depth}.{end}", resnet.half().state_dict())
        hooked = [
            (name, module) for name, module in resnet.named_modules() if depth != 34 or name == "layer3"
        ]
        expect(file, resnet.float(), (resnet.conv1.in_channels, 40, 36), hooked)


def make_max_pooled() -> None:
    small = lenet(pool=nn.MaxPool2d)
    expect(save("lenet-max.pth", small.state_dict()), small, DIGIT, [("7", small[7])])
    resnet = trained(torchvision.models.resnet18(num_classes=3))
    resnet.avgpool = nn.AdaptiveMaxPool2d(1)
    file = save("resnet18-max.pth", resnet.half().state_dict())
    expect(file, resnet.float(), (3, 40, 36), [("avgpool", resnet.avgpool)])


def make_refused(model: nn.Module) -> None:
    weights = model.state_dict()
    save("whole.pth", model)
    save("whole-old.pth", {"model": model, "epoch": 1}, **OLD_FORMAT)
    save("my model's.pth", nn.Sequential(nn.Conv2d(3, 4, 3), nn.Linear(9, 2)).state_dict())
    save("wider.pth", lenet(400).state_dict())
    save("extra.pth", weights | {"temperature": torch.ones(1)})
    inner = prefixed("model.", model)
    save("with-head.ckpt", inner | TRAINING_STATE | prefixed("head.", nn.Linear(7, 2)))
    save("with-arcface.ckpt", inner | {"loss.weight": torch.ones(2, 7)})
    save("with-attention.ckpt", inner | prefixed("model.ema.", nn.Conv2d(6, 6, 1)))
    save("ensemble.ckpt", inner | prefixed("second.", lenet()))
    save("head-apart.pth", {"model": weights, "head": nn.Linear(7, 2).state_dict()})
    save("rivals.pth", {"student": weights, "teacher": lenet().state_dict()})
    save("integers.pth", weights | {"0.weight": weights["0.weight"].to(torch.int8)})
    save("no-weights.pth", {"epoch": 3})
    small = {"model": {"a.weight": torch.ones(2, 3).t(), "a.bias": torch.ones(2).half()}, "step": [1, 2.5]}
    save("small-old.pth", small, **OLD_FORMAT)
    save("small.safetensors", {name: tensor.contiguous() for name, tensor in small["model"].items()})


def main() -> None:
    torch.set_num_threads(1)
    torch.manual_seed(2)
    FOLDER.mkdir(parents=True, exist_ok=True)
    model = lenet()
    make_containers(model)
    make_networks()
    make_max_pooled()
    make_refused(model)


if __name__ == "__main__":
    main()
