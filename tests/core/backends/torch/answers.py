"""What both fixture scripts need: PyTorch's own answers, kept beside each model file as FILE.json."""

import json
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

IMAGES = 5


def trained(model: nn.Module) -> nn.Module:
    """Gives the normalisations statistics and weights that would show if they were mixed up."""
    for layer in model.modules():
        if isinstance(layer, nn.BatchNorm2d) and layer.track_running_stats:
            layer.running_mean.normal_(0, 0.2)
            layer.running_var.uniform_(0.7, 1.5)
            layer.weight.data.uniform_(0.5, 1.2)
            layer.bias.data.normal_(0, 0.2)
    return model.eval()


def latent(output: Tensor, channels_last: bool) -> Tensor:
    if output.dim() == 2:
        return output.clone()
    return output.flatten(1, -2).mean(1) if channels_last or output.dim() == 3 else output.mean((2, 3))


@torch.no_grad()
def expect(
    file: Path,
    logits: Callable[[Tensor], Tensor],
    shape: tuple[int, int, int],
    hooked: Iterable[tuple[str, nn.Module]] = (),
    channels_last: Iterable[str] = (),
) -> None:
    """A module that is called again gets _1, _2 and so on after its name."""
    layers: dict[str, list[float]] = {}
    calls: Counter[str] = Counter()

    def hook(name: str) -> Callable[..., None]:
        def keep(_module: nn.Module, _inputs: Any, output: Tensor) -> None:
            key = f"{name}_{calls[name]}" if calls[name] else name
            layers[key] = latent(output, name in channels_last).flatten().tolist()
            calls[name] += 1

        return keep

    handles = [module.register_forward_hook(hook(name)) for name, module in hooked if name]
    images = torch.randn(IMAGES, *shape) + torch.linspace(-1, 1, IMAGES).view(-1, 1, 1, 1)
    answers = {"shape": shape, "images": images.flatten().tolist(), "layers": layers}
    answers["logits"] = logits(images).flatten().tolist()
    for handle in handles:
        handle.remove()
    Path(f"{file}.json").write_text(json.dumps(answers))
