"""Writes TorchScript files as users save them, with PyTorch's answers. Usage: make_scripts.py FOLDER"""

import copy
import sys
import warnings
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import torch
from answers import expect, trained
from torch import Tensor, nn
from torchvision import transforms

SHAPE = (3, 12, 10)
FOLDER = Path(sys.argv[1])


class Block(nn.Module):
    """As in a ResNet: one in-place ReLU that is used twice, and an in-place sum."""

    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(8, 8, 3, padding=1, bias=False), nn.BatchNorm2d(8)
        self.relu = nn.ReLU(inplace=True)
        self.conv2, self.bn2 = nn.Conv2d(8, 8, 3, padding=1), nn.BatchNorm2d(8)

    def forward(self, x: Tensor) -> Tensor:
        out = self.bn2(self.conv2(self.relu(self.bn1(self.conv1(x)))))
        out += x
        return self.relu(out)


class Net(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(3, 5, 3), nn.LeakyReLU(0.2), nn.Conv2d(5, 8, 3), nn.ReLU6())
        self.blocks = nn.ModuleList([Block(), Block()])
        self.pool, self.dropout, self.fc = nn.AdaptiveAvgPool2d(2), nn.Dropout(0.5), nn.Linear(32, 4)

    def features(self, x: Tensor) -> Tensor:
        x = self.stem(x)
        for block in self.blocks:
            x = block(x)
        return self.pool(x).view(x.size(0), -1)

    def forward(self, x: Tensor) -> Tensor:
        return self.fc(self.dropout(self.features(x)))


class Tokens(nn.Module):
    """Normalises with the channels last, as ConvNeXt does, and then attends over tokens."""

    def __init__(self) -> None:
        super().__init__()
        self.patches, self.norm, self.mix = nn.Conv2d(3, 6, 2, 2), nn.LayerNorm(6), nn.Linear(6, 8)
        self.gelu, self.query, self.head = nn.GELU(), nn.Linear(8, 8), nn.Linear(8, 4)
        self.token = nn.Parameter(torch.randn(1, 1, 8))

    def forward(self, x: Tensor) -> Tensor:
        x = self.gelu(self.mix(self.norm(self.patches(x).permute(0, 2, 3, 1)))).flatten(1, 2)
        x = torch.cat([self.token.expand(x.shape[0], -1, -1), x], 1)
        x = x + nn.functional.scaled_dot_product_attention(self.query(x), x, x)
        return self.head(x[:, 0])


class Inverted(nn.Module):
    """As in a MobileNet: a depthwise convolution, and a residual sum with no activation after it."""

    def __init__(self) -> None:
        super().__init__()
        self.stem, self.head = nn.Conv2d(3, 12, 3, 2, 1), nn.Conv2d(12, 4, (6, 5))
        self.body = nn.Sequential(nn.Conv2d(12, 12, 3, 1, 2, 2, groups=12), nn.SiLU(), nn.Conv2d(12, 12, 1))

    def forward(self, x: Tensor) -> Tensor:
        x = self.stem(x)
        return self.head(x + self.body(x)).flatten(1)


class Around(nn.Module):
    """Any function of a network and the images, for tracing."""

    def __init__(self, net: nn.Module, function: Callable[[Any, Tensor], Any]) -> None:
        super().__init__()
        self.net, self.function = net, function

    def forward(self, x: Tensor) -> Any:
        return self.function(self.net, x)


class Pair(NamedTuple):
    aux_logits: Tensor
    logits: Tensor


class Named(Net):
    def forward(self, x: Tensor) -> Pair:
        logits = self.fc(self.features(x))
        return Pair(-logits, logits)


class Branching(Net):
    def forward(self, x: Tensor) -> Tensor:
        logits = self.fc(self.features(x))
        return logits if bool(x.mean() > 0) else logits.flip(1) * 2


class Collecting(Net):
    """Writes to its input and to a fresh tensor, keeps a list, and has a further parameter."""

    kept: list[Tensor]

    def __init__(self) -> None:
        super().__init__()
        self.kept = []

    def forward(self, x: Tensor, scale: float = 2.0) -> Tensor:
        x.mul_(scale)
        logits = torch.zeros(x.size(0), 4)
        logits[:, 1:] = self.fc(self.features(x))[:, 1:]
        self.kept.clear()
        for step in range(2):
            self.kept.append(logits + step)
        return torch.stack(self.kept).sum(0)


class Eight(Net):
    def forward(self, x: Tensor) -> Tensor:
        return self.fc(self.features(x).view(8, 32))


class Endless(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        while x.dim() > 0:
            pass
        return x


def trace(name: str, model: nn.Module, example: Tensor | None = None, **options: Any) -> Path:
    example = torch.randn(1, *SHAPE) if example is None else example
    torch.jit.trace(model, example, check_trace=False, strict=False).save(FOLDER / name, **options)
    return FOLDER / name


def script(name: str, model: nn.Module) -> Path:
    torch.jit.script(model).save(FOLDER / name)
    return FOLDER / name


def edited(source: Path, name: str, member: str, old: bytes, new: bytes) -> Path:
    changes = 0
    with zipfile.ZipFile(source) as original, zipfile.ZipFile(FOLDER / name, "w") as result:
        for entry in original.namelist():
            data = original.read(entry)
            if entry.endswith(member) and old in data:
                data, changes = data.replace(old, new), changes + 1
            result.writestr(entry, data)
    assert changes, f"{old!r} is not in {source}"
    return FOLDER / name


def make_layers(net: Net) -> None:
    metadata = {"_extra_files": {"latentlens.json": '{"classes": ["a", "b", "c", "d"]}'}}
    expect(
        trace("traced.pt", net, **metadata), net, SHAPE, [m for m in net.named_modules() if m[0] != "dropout"]
    )
    expect(script("scripted.pt", net), net, SHAPE, net.named_modules())
    torch.jit.freeze(torch.jit.script(net)).save(FOLDER / "frozen.pt")
    expect(FOLDER / "frozen.pt", net, SHAPE)
    inverted = Inverted().eval()
    expect(trace("inverted.pt", inverted), inverted, SHAPE)
    resizing = nn.Sequential(transforms.Resize([8]), transforms.Normalize([0.4] * 3, [0.2] * 3), net)
    expect(script("resizing.pt", resizing), resizing, SHAPE)
    tokens = Tokens().eval()
    for file in trace("tokens-traced.pt", tokens), script("tokens-scripted.pt", tokens):
        expect(file, tokens, SHAPE, tokens.named_modules(), channels_last={"norm", "mix", "gelu"})


def make_outputs(net: Net) -> None:
    def both(net: Net, x: Tensor) -> tuple[Tensor, Tensor]:
        features = net.features(x)
        return features, net.fc(features)

    def by_hand(logits: Tensor) -> Tensor:
        powers = (logits - logits.amax(1, keepdim=True)).exp()
        return powers / powers.sum(1, keepdim=True)

    outputs = {
        "softmax": lambda n, x: n(x).softmax(1),
        "log-softmax": lambda n, x: n(x).log_softmax(1),
        "log-of-softmax": lambda n, x: (n(x).softmax(1) + 1e-8).log(),
        "softmax-by-hand": lambda n, x: by_hand(n(x)),
        "sigmoid": lambda n, x: n(x).sigmoid_(),
        "softmax-in-tuple": lambda n, x: (n.stem(x), n(x).softmax(1)),
        "tuple": both,
        "list": lambda n, x: list(both(n, x)),
        "dict": lambda n, x: dict(zip(["embedding", "scores"], both(n, x), strict=True)),
        "one-by-one": lambda n, x: n(x)[:, :, None, None],
        "squeezed": lambda n, x: n(x).squeeze(),
    }
    for name, function in outputs.items():
        expect(trace(f"{name}.pt", Around(net, function), torch.randn(2, *SHAPE)), net, SHAPE)
    named = trained(Named())
    expect(script("named.pt", named), lambda x: named(x).logits, SHAPE)
    trace("segmenter.pt", net.stem)


def make_inputs(net: Net) -> None:
    for batch in 1, 4:
        fixed = Around(net, lambda n, x, batch=batch: n.fc(n.features(x).view(batch, 32)))
        expect(trace(f"batch-{batch}.pt", fixed, torch.randn(batch, *SHAPE)), net, SHAPE)
    eight = trained(Eight())
    expect(script("batch-8.pt", eight), lambda x: Net.forward(eight, x), SHAPE)
    last = Around(net, lambda n, x: n(x.permute(0, 3, 1, 2).contiguous()))
    expect(trace("channels-last.pt", last, torch.randn(1, 12, 10, 3)), net, SHAPE)
    untold = torch.jit.trace(last, torch.randn(1, 12, 10, 3), check_trace=False, _store_inputs=False)
    untold.save(FOLDER / "channels-last-untold.pt")
    expect(FOLDER / "channels-last-untold.pt", net, SHAPE)
    flat = nn.Sequential(nn.Linear(360, 7), nn.Tanh(), nn.Linear(7, 4))
    expect(script("flat.pt", flat), lambda x: flat(x.flatten(1)), SHAPE)
    script("grey.pt", nn.Sequential(nn.Conv2d(1, 4, 3), nn.Flatten(), nn.Linear(16, 2)))
    for name, kind in ("half", torch.half), ("bfloat16", torch.bfloat16), ("double", torch.double):
        cast = copy.deepcopy(net).to(kind)
        file = trace(f"{name}.pt", Around(cast, lambda n, x, kind=kind: n(x.to(kind))))
        expect(file, cast.float(), SHAPE)


def make_modes(net: Net) -> None:
    training = copy.deepcopy(net).train()
    expect(trace("training.pt", training), training.eval(), SHAPE)
    expect(script("training-scripted.pt", copy.deepcopy(net).train()), net, SHAPE)
    expect(trace("dropout.pt", Around(net, lambda n, x: n(nn.functional.dropout2d(x)))), net, SHAPE)
    trace(
        "stochastic-depth.pt",
        Around(net, lambda n, x: n(x * torch.empty_like(x[:, :1, :1, :1]).bernoulli_(0.999))),
    )
    trace("batch-statistics.pt", nn.Sequential(nn.BatchNorm2d(3, track_running_stats=False), net).eval())
    counting = copy.deepcopy(net)
    counting.register_buffer("calls", torch.zeros(1))
    trace("counting.pt", Around(counting, lambda n, x: n(x) + n.calls.add_(1)))
    branching, collecting = trained(Branching()), trained(Collecting())
    expect(script("branching.pt", branching), lambda x: torch.cat([branching(one[None]) for one in x]), SHAPE)
    expect(script("collecting.pt", collecting), collecting, SHAPE)
    script("endless.pt", Endless())
    torch.jit.trace(nn.Bilinear(2, 2, 2), (torch.ones(1, 2), torch.ones(1, 2))).save(FOLDER / "two-inputs.pt")
    # as_strided reads memory as it lies, so putting the channels last would change the answers.
    strided = Around(net, lambda n, x: n.stem(x).as_strided((x.size(0), 4), (8 * 8 * 6, 7)))
    expect(trace("strided.pt", strided), strided, SHAPE)


def make_foreign(net: Net) -> None:
    """Stands in for machines that the tests do not have, by editing what they would write differently."""
    placed = trace("placed.pt", Around(net, lambda n, x: n(x.to("cpu")) + torch.zeros(4, device=x.device)))
    edited(placed, "cuda-code.pt", ".py", b'torch.device("cpu")', b'torch.device("cuda:0")')
    on_gpu = edited(FOLDER / "cuda-code.pt", "cuda.pt", ".pkl", b"X\x03\0\0\0cpu", b"X\x06\0\0\0cuda:0")
    expect(on_gpu, net, SHAPE)
    traced = FOLDER / "traced.pt"
    edited(traced, "new-operator.pt", ".py", b"torch.leaky_relu(", b"torch.future_relu(")
    edited(traced, "extension.pt", ".py", b"torch.leaky_relu(", b"ops.vision.special(")
    edited(traced, "new-argument.pt", ".py", b"torch.leaky_relu(", b"torch.leaky_relu(1, 2, 3, ")
    with zipfile.ZipFile(traced) as archive:
        version = archive.read(next(name for name in archive.namelist() if name.endswith("version")))
    edited(traced, "new-format.pt", "version", version, b"99\n")
    torch.export.save(torch.export.export(nn.Linear(2, 2), (torch.ones(1, 2),)), FOLDER / "it's.pt2")


def main() -> None:
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    torch.manual_seed(1)
    FOLDER.mkdir(parents=True, exist_ok=True)
    net = trained(Net())
    for make in make_layers, make_outputs, make_inputs, make_modes, make_foreign:
        make(net)


if __name__ == "__main__":
    main()
