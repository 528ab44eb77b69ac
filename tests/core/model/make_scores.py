"""Writes one small network with many endings, in both formats, and the scores that each should give."""

import json
import shutil
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

warnings.simplefilter("ignore")
torch.set_num_threads(1)
torch.manual_seed(0)
FOLDER = Path(sys.argv[1])
IMAGES = torch.rand(4, 3, 8, 10)
ORDER = torch.tensor([3, 0, 4])
PRIOR = torch.tensor([0.1, 3.0, 1.0, 0.5, 2.0])
MERGE = torch.tensor([[1.0, 0], [1, 0], [0, 1], [0, 1], [0, 1]])
EXPECTED: dict[str, Any] = {"images": IMAGES.flatten().tolist()}
Ending = Callable[[Tensor], Any]


class Net(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.hidden, self.fc, self.aux = nn.Linear(240, 5), nn.Linear(5, 5), nn.Linear(5, 5)
        self.fc.weight.data.mul_(4)
        self.ending: Callable[[Tensor], Any] = self.fc.forward

    def forward(self, x: Tensor) -> Any:
        return self.ending(self.hidden(x.flatten(1)))


def same(logits: Tensor) -> Tensor:
    return logits


def renormalised(shares: Tensor) -> Tensor:
    return shares / shares.sum(1, keepdim=True)


def shifted(logits: Tensor) -> Tensor:
    return logits - logits.amax(1, keepdim=True)


# Each ending of the logits z, and the part of z that it stands for.
WITH_LOGITS: dict[str, tuple[Ending, Ending]] = {
    "softmax": (lambda z: z.softmax(1), same),
    "percentages": (lambda z: 100 * z.softmax(1), same),
    "cast": (lambda z: z.softmax(1).double().float(), same),
    "by-hand": (lambda z: renormalised(shifted(z).exp()), same),
    "slice": (lambda z: z.softmax(1)[:, 1:], lambda z: z[:, 1:]),
    "gather": (lambda z: z.softmax(1)[:, ORDER], lambda z: z[:, ORDER]),
    "split": (lambda z: z.softmax(1).split([2, 3], 1)[1], lambda z: z[:, 2:]),
    "reshaped-slice": (lambda z: 100 * z.softmax(1)[:, None, :4].flatten(1), lambda z: z[:, :4]),
    "renormalised-slice": (lambda z: renormalised(z.softmax(1)[:, :3]), lambda z: z[:, :3]),
    "log-softmax-slice": (lambda z: z.log_softmax(1)[:, :3], lambda z: z[:, :3]),
    "sigmoid-slice": (lambda z: z.sigmoid_()[:, :3], lambda z: z[:, :3]),
    "divided": (lambda z: z.softmax(1) / 0.01, same),
    "shifted-softmax": (lambda z: shifted(z).softmax(1), same),
    "with-epsilon": (lambda z: z.exp() / (z.exp().sum(1, keepdim=True) + 1e-9), same),
    "log-softmax-by-hand": (lambda z: z - z.exp().sum(1, keepdim=True).log(), same),
    "sigmoid-by-hand": (lambda z: 1 / (1 + (-z).exp()), same),
}

# Each ending, and the scores that stand in for logits.
WITHOUT_LOGITS: dict[str, tuple[Ending, Ending]] = {
    "mean": (lambda z: (z.softmax(1) + (2 * z).softmax(1)) / 2, torch.log),
    "stacked-slice": (lambda z: torch.stack([z.softmax(1), (-z).softmax(1)]).mean(0)[:, 1:], torch.log),
    "mean-of-sigmoids": (lambda z: (z.sigmoid() + (2 * z).sigmoid()) / 2, torch.log),
    "log-of-mean": (lambda z: (z.softmax(1) + (2 * z).softmax(1)).log(), same),
    "prior": (lambda z: z.softmax(1) * PRIOR, torch.log),
    "merged": (lambda z: z.softmax(1) @ MERGE, torch.log),
    "squares": (lambda z: 100 * renormalised(z * z + 0.1), torch.log),
    "underflow": (
        lambda z: ((1e4 * z).softmax(1) + (2e4 * z).softmax(1)) / 2,
        lambda p: p.clamp_min(2.0**-126).log(),
    ),
    "one-share": (lambda z: z.softmax(1)[:, 1:2], torch.logit),
}

TRUE_LOGITS: dict[str, Ending] = {
    "sliced-logits": lambda z: z[:, 1:],
    "positive": lambda z: z.relu() + 0.1,
    "gated": lambda z: z * z.sigmoid(),
    "attention": lambda z: (z.softmax(1)[:, :, None] * z[:, None, :]).sum(1),
    "dense-after-sigmoid": lambda z: (z.sigmoid()[:, :, None] * MERGE).sum(1),
    "reference-class": lambda z: torch.cat([0 * z[:, :1], z[:, 1:] - 30], 1),
}


def save(net: Net, name: str, ending: Ending, **options: Any) -> None:
    net.ending = ending
    torch.jit.trace(net, IMAGES[:2], check_trace=False).save(FOLDER / f"{name}.pt")
    axes = {"images": {0: "batch"}}
    file = FOLDER / f"{name}.onnx"
    torch.onnx.export(
        net, (IMAGES[:2],), file, dynamo=False, input_names=["images"], dynamic_axes=axes, **options
    )


def save_quantised(name: str, operator: str, logits: Tensor, **attributes: Any) -> None:
    """As ONNX Runtime's quantiser ends a model in its operator format."""
    model, step = onnx.load(FOLDER / "sliced-logits.onnx"), 0.05
    source = next(node for node in model.graph.node if node.op_type == "Slice").input[0]
    numbers = {"step": torch.tensor(step), "share": torch.tensor(1 / 256)}
    numbers |= {"middle": torch.tensor(128).byte(), "zero": torch.tensor(0).byte()}
    model.graph.initializer.extend(numpy_helper.from_array(v.numpy(), k) for k, v in numbers.items())
    model.graph.node.extend(
        [
            helper.make_node("QuantizeLinear", [source, "step", "middle"], ["bytes"]),
            helper.make_node(
                operator,
                ["bytes", "step", "middle", "share", "zero"],
                ["squashed"],
                domain="com.microsoft",
                **attributes,
            ),
            helper.make_node("DequantizeLinear", ["squashed", "share", "zero"], ["shares"]),
        ]
    )
    model.graph.output[0].CopyFrom(helper.make_tensor_value_info("shares", onnx.TensorProto.FLOAT, None))
    model.opset_import.add(domain="com.microsoft", version=1)
    onnx.save(model, FOLDER / f"{name}.onnx")
    EXPECTED[name] = (
        torch.quantize_per_tensor(logits, step, 128, torch.quint8).dequantize().flatten().tolist()
    )


@torch.no_grad()
def main() -> None:
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir(parents=True)
    net = Net().eval()
    features = net.hidden(IMAGES.flatten(1))
    logits = net.fc(features)
    expected = {name: part(logits) for name, (_, part) in WITH_LOGITS.items()}
    expected |= {name: scores(ending(logits)) for name, (ending, scores) in WITHOUT_LOGITS.items()}
    expected |= {name: ending(logits) for name, ending in TRUE_LOGITS.items()}
    expected |= {"hidden": features, "main": logits, "aux": net.aux(features)}
    EXPECTED.update({name: values.flatten().tolist() for name, values in expected.items()})
    endings = {name: pair[0] for name, pair in (WITH_LOGITS | WITHOUT_LOGITS).items()} | TRUE_LOGITS
    for name, ending in endings.items():
        save(net, name, lambda h, ending=ending: ending(net.fc(h)))
    save_quantised("quantised-softmax", "QLinearSoftmax", logits, axis=-1, opset=13)
    save_quantised("quantised-sigmoid", "QLinearSigmoid", logits)
    names = {"output_names": ["aux", "main"]}
    save(net, "two-heads", lambda h: (net.aux(h), net.fc(h)), **names)
    save(net, "two-heads-one-softmax", lambda h: (net.aux(h).softmax(1), net.fc(h)), **names)
    save(net, "embedding", lambda h: (nn.functional.normalize(h), net.fc(h)))
    (FOLDER / "expected.json").write_text(json.dumps(EXPECTED))


main()
