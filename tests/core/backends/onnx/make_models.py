"""Writes small ONNX models as people save them, and what PyTorch computes for each, to expected.json."""

import copy
import json
import shutil
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import onnx
import torch
from onnx import TensorProto, helper
from torch import Tensor, nn
from torch.nn import functional

warnings.simplefilter("ignore")
torch.set_num_threads(1)
torch.manual_seed(0)
FOLDER = Path(sys.argv[1])
IMAGES = torch.randint(0, 256, (7, 3, 8, 10)) / 255
EXPECTED: dict[str, list[float]] = {"images": IMAGES.flatten().tolist()}


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(4, 4, 3, padding=1, bias=False), nn.BatchNorm2d(4)
        self.conv2, self.relu = nn.Conv2d(4, 4, 1), nn.ReLU()

    def forward(self, x: Tensor) -> Tensor:
        return self.relu(self.conv2(self.relu(self.bn1(self.conv1(x)))) + x)


class Net(nn.Module):
    """Has maps with channels first and last, tokens, a module called twice and a weight of over 4 KB."""

    def __init__(self) -> None:
        super().__init__()
        self.stem, self.layer1 = nn.Conv2d(3, 4, 3), nn.Sequential(Block())
        self.mix, self.silu = nn.Linear(4, 9), nn.SiLU()
        self.blocks = nn.ModuleList([nn.Sequential(nn.Linear(9, 3), nn.GELU())])
        self.hidden, self.drop, self.fc = nn.Linear(144, 12), nn.Dropout(), nn.Linear(12, 5)

    def features(self, x: Tensor) -> Tensor:
        x = self.layer1(functional.relu(self.stem(x)))
        tokens = self.blocks[0](self.silu(self.mix(x.permute(0, 2, 3, 1))).flatten(1, 2))
        return self.hidden(tokens.flatten(1)).tanh()

    def forward(self, x: Tensor) -> Tensor:
        return self.fc(self.drop(self.features(x)))


class Variant(nn.Module):
    def __init__(self, net: Net, function: Callable[[Any, Tensor], Any]) -> None:
        super().__init__()
        self.net, self.function = net, function

    def forward(self, x: Tensor) -> Any:
        return self.function(self.net, x)


def save(
    name: str, module: nn.Module, example: Tensor = IMAGES[:2], fixed: bool = False, **options: Any
) -> None:
    options.setdefault("dynamic_axes", None if fixed else {"images": {0: "batch"}})
    torch.onnx.export(
        module, (example,), FOLDER / f"{name}.onnx", dynamo=False, input_names=["images"], **options
    )


def edit(source: str, name: str, change: Callable[[onnx.ModelProto], object]) -> None:
    model = onnx.load(FOLDER / f"{source}.onnx")
    change(model)
    onnx.save(model, FOLDER / f"{name}.onnx")


def record_hooks(net: Net) -> None:
    def record(name: str, output: Tensor) -> None:
        axes = {2: (), 3: (1,), 4: (1, 2) if name in ("mix", "silu") else (2, 3)}[output.dim()]
        EXPECTED[name + "_1" * (name in EXPECTED)] = (
            (output.mean(axes) if axes else output).flatten().tolist()
        )

    hooked = copy.deepcopy(net)
    for name, module in hooked.named_modules():
        module.register_forward_hook(lambda _, __, output, name=name: record(name or "logits", output))
    hooked(IMAGES)
    EXPECTED["features"] = net.features(IMAGES).flatten().tolist()


def write_exporters(net: Net) -> None:
    # Operator set 13 has no GELU, so the exporter spells it out.
    save("plain", net, opset_version=13)
    save("unfolded", net, do_constant_folding=False)
    batch = ({0: torch.export.Dim.AUTO},)
    torch.onnx.export(net, (IMAGES[:2],), FOLDER / "dynamo.onnx", dynamic_shapes=batch, verbose=False)

    def forget_names(model: onnx.ModelProto) -> None:
        for index, node in enumerate(model.graph.node):
            node.name = f"{node.op_type}_{index}"

    def reverse(model: onnx.ModelProto) -> None:
        nodes = copy.deepcopy(list(model.graph.node))
        model.graph.ClearField("node")
        model.graph.node.extend(reversed(nodes))

    edit("plain", "nameless", forget_names)
    edit("plain", "unsorted", reverse)
    save("weights-as-inputs", net, opset_version=9, keep_initializers_as_inputs=True)
    edit("weights-as-inputs", "ir3", lambda model: setattr(model, "ir_version", 3))


def write_outputs(net: Net) -> None:
    def by_hand(logits: Tensor) -> Tensor:
        powers = (logits - logits.amax(1, keepdim=True)).exp()
        return powers / powers.sum(1, keepdim=True)

    endings: dict[str, Callable[[Tensor], Any]] = {
        "softmax": lambda logits: logits.softmax(1),
        "log-softmax": lambda logits: logits.log_softmax(1),
        "log-of-softmax": lambda logits: (logits.softmax(1) + 1e-9).log(),
        "softmax-by-hand": by_hand,
        "sigmoid": torch.sigmoid,
        "percentages": lambda logits: 100 * logits.softmax(1),
        "top-three": lambda logits: (logits.softmax(1).topk(3).values, logits),
        "map-of-scores": lambda logits: logits[:, :, None, None],
    }
    for name, ending in endings.items():
        save(name, Variant(net, lambda net, x, ending=ending: ending(net(x))).eval())

    def several(net: Net, x: Tensor) -> tuple[Tensor, ...]:
        logits = net.fc(features := net.features(x))
        return features, net.stem(x), logits.argmax(1), logits.softmax(1), logits

    save(
        "several", Variant(net, several).eval(), output_names=["features", "map", "label", "shares", "scores"]
    )
    save(
        "two-heads",
        Variant(net, lambda net, x: (x.mean((2, 3)), net(x))).eval(),
        output_names=["colour", "kind"],
    )
    save("segmenter", net.stem)


def write_inputs(net: Net) -> None:
    last = IMAGES[:2].permute(0, 2, 3, 1)
    channels_last = Variant(net, lambda net, x: net(x.permute(0, 3, 1, 2))).eval()
    save("batch-1", net, IMAGES[:1], fixed=True)
    save("batch-4", net, IMAGES[:4], fixed=True)
    save("hidden-batch-1", Variant(net, lambda net, x: net(x.view(1, 3, 8, 10))).eval(), IMAGES[:1])
    save("squeezed", Variant(net, lambda net, x: net(x).squeeze()).eval(), IMAGES[:1], fixed=True)
    save("channels-last", channels_last, last)
    save("open-channels-last", channels_last, last, dynamic_axes={"images": [0, 1, 2, 3]})
    save("open-size", net, dynamic_axes={"images": [0, 2, 3]})
    save("any-size", Variant(net, lambda _, x: x.mean((2, 3))), dynamic_axes={"images": [0, 2, 3]})
    save("half", copy.deepcopy(net).half(), IMAGES[:2].half())
    save(
        "bytes",
        Variant(net, lambda net, x: net(x.permute(0, 3, 1, 2).float() / 255)).eval(),
        (last * 255).byte(),
    )
    save("flat", Variant(net, lambda net, x: net(x.view(-1, 3, 8, 10))).eval(), IMAGES[:2].flatten(1))
    (FOLDER / "side").mkdir()
    model = onnx.load(FOLDER / "plain.onnx")
    onnx.save(
        model,
        FOLDER / "side/model.onnx",
        save_as_external_data=True,
        location="weights.data",
        size_threshold=0,
        convert_attribute=True,
    )
    for tensor in model.graph.initializer:
        tensor.external_data[0].value = "../side/weights.data"
    (FOLDER / "side/escaping.onnx").write_bytes(model.SerializeToString())


def write_faults(net: Net) -> None:
    training = copy.deepcopy(net).train()
    training.layer1[0].bn1.momentum = 0.0
    for version in (13, 17):
        mode = torch.onnx.TrainingMode.TRAINING
        save(f"training-{version}", training, training=mode, do_constant_folding=False, opset_version=version)
    save("noisy", Variant(net, lambda net, x: net(x + torch.randn_like(x))).eval())
    save("batch-statistics", Variant(net, lambda net, x: net(x - x.mean(0))).eval())
    save("batch-statistics-4", Variant(net, lambda net, x: net(x - x.mean(0))).eval(), IMAGES[:4], fixed=True)

    def rename_operator(model: onnx.ModelProto, name: str, domain: str = "") -> None:
        node = next(node for node in model.graph.node if node.op_type == "Tanh")
        node.op_type, node.domain = name, domain
        if domain:
            model.opset_import.add(domain=domain, version=1)

    def add_input(model: onnx.ModelProto) -> None:
        model.graph.input.append(helper.make_tensor_value_info("offset", TensorProto.FLOAT, [5]))
        model.graph.node[-1].input[2] = "offset"

    def share_bias(model: onnx.ModelProto) -> None:
        """As onnxscript 0.5 leaves two convolutions of one input, after folding their batch norms."""
        stem = model.graph.node[0]
        next(tensor for tensor in model.graph.initializer if tensor.name == "stem.bias").name = "images_bias"
        stem.name, stem.input[2] = "node_Conv_1", "images_bias"
        model.graph.node.append(helper.make_node("Conv", stem.input, ["shortcut"], "node_Conv_2"))

    edit("plain", "overwritten-bias", share_bias)
    edit("plain", "new-operator", lambda model: rename_operator(model, "Hypertanh"))
    edit("plain", "custom-operator", lambda model: rename_operator(model, "Warp", "example.ops"))
    edit("plain", "new-opset", lambda model: setattr(model.opset_import[0], "version", 99))
    edit("plain", "new-format", lambda model: setattr(model, "ir_version", 88))
    edit("plain", "two-inputs", add_input)


@torch.no_grad()
def main() -> None:
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir(parents=True)
    net = Net().eval()
    for weight in net.parameters():
        weight.mul_(2.5)
    net.layer1[0].bn1.running_mean.normal_()
    net.layer1[0].bn1.running_var.uniform_(2, 4)
    record_hooks(net)
    for write in (write_exporters, write_outputs, write_inputs, write_faults):
        write(net)
    (FOLDER / "expected.json").write_text(json.dumps(EXPECTED))


main()
