"""Loads the network that a SOURCE names, with its preprocessing and class names."""

from __future__ import annotations

import contextlib
import dataclasses
import importlib
import math
import os
import sys
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .errors import ExportError, require
from .network import Preprocessing
from .weights import with_weights

with contextlib.suppress(ImportError):  # A forest needs no PyTorch.
    import torch


PILLOW_FILTERS = ["nearest", "lanczos", "bilinear", "bicubic", "box"]  # In the order of Pillow's numbers.
KNOWN_PROCESSORS = ("ViT", "DeiT", "Beit", "Siglip", "ConvNext", "Bit", "CLIP", "MobileNet", "MobileViT")


@dataclasses.dataclass
class Source:
    module: Any
    preprocessing: Preprocessing = dataclasses.field(default_factory=Preprocessing)
    classes: Sequence[str] = ()
    batch: int = 0  # Above 0: the only batch size that the module takes.


def load(source: str, weights: Path | None) -> Source:
    libraries = {"torchvision": from_torchvision, "timm": from_timm, "hf": from_hugging_face}
    library, _, name = source.partition(":")
    if library in libraries:
        return libraries[library](name, weights)
    if source.endswith(".pt2"):
        program = from_program(Path(source))
        if weights:
            with_weights(lambda: program.module, weights, resizable=False)
        return program
    if not name or Path(source).is_file():
        raise ExportError(
            f"{source}: SOURCE must name a network, as in net.py:Net or torchvision:resnet18, or a .pt2 "
            "file. Weights go after --weights. See --help."
        )
    place, _, name = source.rpartition(":")
    return from_callable(place, name, weights)


def from_program(file: Path) -> Source:
    with zipfile.ZipFile(file) as archive:
        if not any(
            name.endswith(("/models/model.json", "exported_program.json")) for name in archive.namelist()
        ):
            raise ExportError(f"{file}: It holds no graph, as with AOTInductor. Use torch.export.save.")
    program = torch.export.load(file)
    inputs = [node for node in program.graph.nodes if node.name in program.graph_signature.user_inputs]
    if len(inputs) != 1 or inputs[0].meta["val"].dim() != 4:
        raise ExportError(f"{file}: The program must take one batch of channels x height x width.")
    batch, channels, height, width = (s if isinstance(s, int) else 0 for s in inputs[0].meta["val"].shape)
    return Source(program.module(), Preprocessing(height, width, channels), batch=batch)


def from_torchvision(name: str, weights: Path | None) -> Source:
    models = require("torchvision.models")
    name, _, tag = name.partition(".")
    published = models.get_model_weights(name)[tag or "DEFAULT"]
    steps = published.transforms()
    side = steps.crop_size[0]
    settings = Preprocessing(
        side, side, 3, steps.resize_size[0], steps.interpolation.value, mean=steps.mean, std=steps.std
    )
    if weights:
        return Source(with_weights(models.get_model_builder(name), weights, resizable=True), settings)
    return Source(models.get_model(name, weights=published), settings, published.meta["categories"])


def from_timm(name: str, weights: Path | None) -> Source:
    timm = require("timm")
    if weights:
        module = with_weights(lambda **options: timm.create_model(name, **options), weights, resizable=True)
    else:
        module = timm.create_model(
            f"hf-hub:{name}" if "/" in name and ":" not in name else name, pretrained=True
        )
    config = timm.data.resolve_model_data_config(module)
    channels, height, width = config["input_size"]
    settings = Preprocessing(
        height, width, channels, 0, config["interpolation"], mean=config["mean"], std=config["std"]
    )
    if config["crop_mode"] != "squash" or config["crop_pct"] != 1:
        settings.shorter_side = math.floor(min(height, width) / config["crop_pct"])
        if config["crop_mode"] != "center" or height != width:
            warn_inexact(f"timm's crop mode {config['crop_mode']} at {width}x{height}")
    classes = [] if weights else module.pretrained_cfg.get("label_names") or []
    if not weights and not classes and (subset := timm.data.infer_imagenet_subset(module)):
        describe = timm.data.ImageNetInfo(subset).index_to_description
        classes = [describe(index) for index in range(module.num_classes)]
    return Source(module, settings, classes)


def from_hugging_face(name: str, weights: Path | None) -> Source:
    transformers = require("transformers")

    def build() -> Any:
        classifier = transformers.AutoModelForImageClassification
        module, report = classifier.from_pretrained(name, output_loading_info=True)
        if report["missing_keys"] and not weights:
            raise ExportError(
                f"{name} has no trained {min(report['missing_keys'])}. Choose a trained classifier."
            )
        return module

    module = with_weights(build, weights, resizable=False) if weights else build()
    settings = processor_settings(transformers.AutoImageProcessor.from_pretrained(name).to_dict())
    settings.channels = getattr(module.config, "num_channels", 3)
    return Source(module, settings, [label for _, label in sorted(module.config.id2label.items())])


def processor_settings(config: dict[str, Any]) -> Preprocessing:
    size, kind = dict(config.get("size") or {}), config.get("image_processor_type", "")
    shorter = size.get("shortest_edge") or 0
    settings = Preprocessing(size.get("height") or shorter, size.get("width") or shorter, 3, shorter)
    if kind.startswith("ConvNext"):
        settings.shorter_side = int(shorter / config["crop_pct"]) if shorter < 384 else 0
    elif config.get("do_center_crop"):
        crop = dict(config["crop_size"])
        if not shorter and (crop["height"], crop["width"]) != (settings.height, settings.width):
            warn_inexact("stretching and then cropping")
            settings.shorter_side = min(settings.height, settings.width)
        settings.height, settings.width = crop["height"], crop["width"]
    elif shorter:
        warn_inexact("resizing with no crop")
    if not kind.startswith(KNOWN_PROCESSORS) or config.get("do_pad"):
        warn_inexact(f"every step of {kind}")
    settings.interpolation = PILLOW_FILTERS[config.get("resample", 2)]
    settings.colour = "bgr" if config.get("do_flip_channel_order") else "rgb"
    settings.scale = (
        round(255 * config.get("rescale_factor", 1 / 255), 12) if config.get("do_rescale", True) else 255
    )
    if config.get("do_normalize"):
        settings.mean, settings.std = (
            torch.tensor(config[key], dtype=torch.double).flatten().tolist()
            for key in ("image_mean", "image_std")
        )
    return settings


def warn_inexact(what: str) -> None:
    print(f"Warning: LatentLens may not reproduce {what} exactly. Check the settings below.", file=sys.stderr)


def from_callable(place: str, name: str, weights: Path | None) -> Source:
    is_file = place.endswith(".py")
    if is_file and not Path(place).is_file():
        raise ExportError(f"{place}: There is no such file. Check the path.")
    sys.path[:0] = [str(Path(place).resolve().parent), os.getcwd()] if is_file else [os.getcwd()]
    maker = getattr(importlib.import_module(Path(place).stem if is_file else place), name)

    def build() -> Any:
        module = maker if isinstance(maker, torch.nn.Module) else maker()
        if not isinstance(module, torch.nn.Module):
            raise ExportError(f"{name}() must return a torch.nn.Module, not {type(module).__name__}.")
        return module

    if not weights:
        print(f"Without --weights, the model has the weights that {name} gives it.", file=sys.stderr)
    return Source(with_weights(build, weights, resizable=False) if weights else build())
