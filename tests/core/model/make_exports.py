"""Uses the export script as people do. Notes what it prints, and what PyTorch computes, in results.json."""

import contextlib
import gzip
import io
import json
import os
import pickle
import shutil
import sys
import warnings
import zipfile
from pathlib import Path
from typing import Any
from unittest import mock

import onnx
import safetensors.torch
import torch
import torchvision

RESOURCES = Path(__file__).resolve().parents[3] / "resources"
FOLDER = Path(sys.argv[1])
sys.path[:0] = [str(RESOURCES / "scripts"), str(FOLDER)]
import export_model  # noqa: E402

NETWORKS = """
import torch
from torch import nn

class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv, self.norm = nn.Conv2d(3, 4, 3), nn.BatchNorm2d(4)
        self.drop, self.fc = nn.Dropout(), nn.Linear(4, 3)

    def forward(self, x, unused=None):
        maps = self.norm(self.conv(x)).relu()
        return {"maps": maps, "shares": self.fc(self.drop(maps.mean((2, 3)))).softmax(1)}

def number():
    return 3
"""
RESULTS: dict[str, Any] = {}


def command(name: str, line: str) -> None:
    printed = io.StringIO()
    with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
        status = export_model.main(line.split())
    RESULTS[name] = f"status {status}: {printed.getvalue()}"


def note_answers(name: str, network: Any, shape: tuple[int, ...], layers: dict[str, Any]) -> None:
    images = torch.rand(5, *shape)
    answers = RESULTS[name] = {"images": images.flatten().tolist()}
    hooks = [
        module.register_forward_hook(
            lambda _, __, output, key=key: answers.update(
                {key: output.reshape(5, output.shape[1], -1).mean(2).flatten().tolist()}
            )
        )
        for key, module in layers.items()
    ]
    network(images)
    for hook in hooks:
        hook.remove()


def export_own_module() -> None:
    Path("nets.py").write_text(NETWORKS)
    Path("classes.txt").write_text("\ufeffcrane\r\nKätzchen\r\ncrane\r\n\r\n", encoding="utf-8")
    net = __import__("nets").Net()
    net.norm.running_mean.normal_(0, 0.1)
    net.fc.weight.mul_(10)
    torch.export.save(
        torch.export.export(__import__("nets").Net(), (torch.rand(2, 3, 8, 10),)), "training.pt2"
    )
    net.eval()
    note_answers("own", net, (3, 8, 10), {"logits": net.fc, "conv": net.conv, "norm": net.norm})
    torch.save({"epoch": 3, "state_dict": {f"module.{k}": v for k, v in net.state_dict().items()}}, "own.pth")
    torch.save(net.state_dict(), "legacy.pth", _use_new_zipfile_serialization=False)
    torch.save(net, "whole.pth")
    lightning = {f"model.{key}": value for key, value in net.state_dict().items()}
    lightning |= {f"model_ema.{key}": value * 2 for key, value in net.state_dict().items()}
    torch.save({"state_dict": lightning | {"criterion.weight": torch.ones(3)}}, "lightning.ckpt")
    torch.save({"state_dict": lightning | {"head.weight": torch.ones(2, 3)}}, "larger.ckpt")
    safetensors.torch.save_file(net.state_dict(), "own.safetensors")
    torch.export.save(torch.export.export(net, (torch.rand(2, 3, 8, 10),)), "own.pt2")

    settings = "--mean 0.1,0.2,0.3 --std 0.5 --resize 12 --interpolation bicubic --classes classes.txt"
    command("own.onnx", f"{FOLDER}/nets.py:Net --weights own.pth --size 10x8 {settings} --out own.onnx")
    command("own.pt", f"nets:Net --weights own.safetensors --size 10x8 {settings} --out own.pt")
    command("lightning.pt", f"nets:Net --weights lightning.ckpt --size 10x8 {settings} --out lightning.pt")
    command("program.onnx", f"own.pt2 {settings} --out program.onnx")
    command("program.pt", f"own.pt2 {settings} --out program.pt")
    with mock.patch.dict(sys.modules, {"onnxscript": None}), mock.patch("torch.export.Dim", None):
        command("older.onnx", f"nets:Net --weights legacy.pth --size 10x8 {settings} --out older.onnx")


def export_torchvision() -> None:
    net = torchvision.models.squeezenet1_1(num_classes=4).eval()
    net.classifier[1].weight.normal_(0, 0.2)
    note_answers("torchvision", net, (3, 56, 56), {"logits": net, "features.3": net.features[3]})
    torch.save(net.state_dict(), "squeezenet.pth")
    Path("blurred").mkdir()
    torch.save({}, "blurred/weights.pth")
    Path("blurred/config.json").write_text('{"architecture": "resnetblur18", "pretrained_cfg": {}}')
    for name in ("torchvision.onnx", "torchvision.pt"):
        command(name, f"torchvision:squeezenet1_1 --weights squeezenet.pth --size 56 --out {name}")


def make_mistakes() -> None:
    Path("two.txt").write_text("cat\ndog\n")
    for name, line in {
        "no size": "nets:Net",
        "too small": "nets:Net --size 2",
        "too few names": "nets:Net --size 8 --classes two.txt",
        "two means": "nets:Net --size 8 --mean 0.1,0.2",
        "other weights": "nets:Net --size 8 --weights squeezenet.pth",
        "larger network": "nets:Net --size 8 --weights larger.ckpt",
        "other configuration": "torchvision:resnet18 --weights blurred/weights.pth",
        "pickled code": "nets:Net --size 8 --weights whole.pth",
        "weights alone": "own.pth",
        "not a module": "nets:number --size 8",
        "no such callable": "nets:Other --size 8",
        "no such file": "other.py:Net --size 8",
        "no such network": "torchvision:resnet19",
        "training program": "training.pt2",
    }.items():
        command(name, f"{line} --out refused.pt")
    command("other format", "nets:Net --size 8 --out refused.h5")
    shutil.copy("own.pth", "best.pt")
    command("over its weights", "nets:Net --size 8 --weights best.pt --out best.pt")


def tamper() -> None:
    def rewrite(name: str, scale: float = 1, **metadata: Any) -> None:
        model = onnx.load("own.onnx")
        weight = next(tensor for tensor in model.graph.initializer if tensor.name == "fc.weight")
        weight.raw_data = (onnx.numpy_helper.to_array(weight) * scale).tobytes()
        model.metadata_props[0].value = json.dumps(json.loads(model.metadata_props[0].value) | metadata)
        onnx.save(model, name)

    rewrite("retrained.onnx", -1)
    rewrite("rounded.onnx", 1.01)
    rewrite("newer.onnx", version=2)
    rewrite("unknown-setting.onnx", preprocessing={"gamma": 2.2})
    rewrite("too-many-names.onnx", classes=list("abcd"))
    # The members that aoti_compile_and_package writes; really compiling would take a minute.
    with zipfile.ZipFile("compiled.pt2", "w") as archive:
        archive.writestr("compiled/archive_format", "pt2")
        archive.writestr("compiled/data/aotinductor/model/code.wrapper.so", "")
    with zipfile.ZipFile("model.keras", "w") as archive:
        archive.writestr("model.weights.h5", b"\x89HDF")
    with zipfile.ZipFile("arrays.npz", "w") as archive:
        archive.writestr("latents.npy", b"\x93NUMPY")
    Path("forest.pkl").write_bytes(pickle.dumps({"trees": []}))


def note_sample() -> None:
    def read(name: str, header: int) -> torch.Tensor:
        data = gzip.decompress((RESOURCES / f"sample/{name}-ubyte.gz").read_bytes())
        return torch.frombuffer(bytearray(data[header:]), dtype=torch.uint8)

    images = (read("test-images-idx3", 16).view(-1, 1, 28, 28)[:200] / 255 - 0.286) / 0.353
    RESULTS["sample"] = {
        "images": images.flatten().tolist(),
        "labels": read("test-labels-idx1", 8)[:200].tolist(),
        "counts": [
            n for name in ("train", "test") for n in read(f"{name}-labels-idx1", 8).bincount().tolist()
        ],
    }


warnings.simplefilter("ignore")
torch.set_num_threads(1)
torch.manual_seed(0)
shutil.rmtree(FOLDER, ignore_errors=True)
FOLDER.mkdir(parents=True)
os.chdir(FOLDER)
with torch.no_grad():
    for step in (export_own_module, export_torchvision, make_mistakes, tamper, note_sample):
        step()
Path("results.json").write_text(json.dumps(RESULTS))
