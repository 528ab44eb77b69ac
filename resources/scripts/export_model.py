#!/usr/bin/env python3
"""Exports a PyTorch image classifier for LatentLens, with its class names and preprocessing.

SOURCE is one of:
  model.pt2                   a program saved by torch.export.save
  torchvision:NAME[.WEIGHTS]  such as torchvision:resnet50.IMAGENET1K_V1
  timm:NAME                   such as timm:resnet18.a1_in1k
  hf:NAME                     a Hugging Face name or folder, such as hf:google/vit-base-patch16-224
  package.module:callable     a class or function that makes your model, or the model itself
  file.py:callable            the same, from a file
  sklearn:FILE                a pickled scikit-learn forest, for the verb stability; --out forest.json

From Python: export(module, "model.onnx", Preprocessing(height=32, width=32), classes).
"""

from __future__ import annotations

import argparse
import contextlib
import dataclasses
import importlib
import io
import json
import math
import os
import sys
import tempfile
import warnings
import zipfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

with contextlib.suppress(ImportError):  # A forest needs no PyTorch.
    import torch

CHECK_IMAGES = 2
PILLOW_FILTERS = ["nearest", "lanczos", "bilinear", "bicubic", "box"]  # In the order of Pillow's numbers.
KNOWN_PROCESSORS = ("ViT", "DeiT", "Beit", "Siglip", "ConvNext", "Bit", "CLIP", "MobileNet", "MobileViT")


class ExportError(Exception):
    """Its text gives the cause and the remedy."""


@dataclasses.dataclass
class Preprocessing:
    """input = (pixel in 0..1 * scale - mean) / std, after resizing. The fields are the metadata's keys."""

    height: int = 0
    width: int = 0
    channels: int = 0  # 0: those of the first convolution.
    shorter_side: int = 0  # Above 0: scale the shorter side to this and cut out the centre. 0: stretch.
    interpolation: str = "bilinear"
    colour: str = "rgb"
    scale: float = 1.0
    mean: Sequence[float] = ()
    std: Sequence[float] = ()


@dataclasses.dataclass
class Source:
    module: Any
    preprocessing: Preprocessing = dataclasses.field(default_factory=Preprocessing)
    classes: Sequence[str] = ()
    batch: int = 0  # Above 0: the only batch size that the module takes.


def export(
    module: Any, out: str | Path, preprocessing: Preprocessing, classes: Sequence[str] = (), batch: int = 0
) -> dict[str, Any]:
    """Writes ONNX or TorchScript, by the extension, and returns the metadata stored in it.

    The module is moved to the CPU, in single precision and evaluation mode, and left so.
    """
    out = checked_destination(Path(out))
    module = scores_only(module)
    preprocessing = completed(preprocessing, module)
    shape = (preprocessing.channels, preprocessing.height, preprocessing.width)
    with torch.no_grad():
        outputs = check_outputs(module, shape, batch)
    if classes and len(classes) != outputs.shape[1]:
        raise ExportError(f"There are {len(classes)} class names, but the model scores {outputs.shape[1]}.")
    metadata = {
        "version": 1,
        "classes": [str(name) for name in classes],
        "preprocessing": dataclasses.asdict(preprocessing),
        "check": {"shape": [CHECK_IMAGES, *shape], "outputs": outputs.flatten().tolist()},
    }
    # Not the check's images, so that the check exposes a trace that took its input for a constant.
    example = torch.rand(batch or 3, *shape, generator=torch.Generator().manual_seed(0))
    with tempfile.TemporaryDirectory(dir=out.parent) as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        if out.suffix == ".onnx":
            write_onnx(module, example, json.dumps(metadata), Path(folder, out.name), fixed_batch=batch > 0)
        else:
            write_torchscript(module, example, json.dumps(metadata), Path(folder, out.name))
        for file in Path(folder).iterdir():
            file.replace(out.parent / file.name)
    return metadata


def checked_destination(out: Path) -> Path:
    if out.suffix not in (".onnx", ".pt"):
        raise ExportError(f"{out}: The name must end in .onnx or .pt, which chooses the format.")
    if not out.parent.is_dir():
        raise ExportError(f"{out.parent}: There is no such folder. Make it first.")
    return out


def scores_only(module: Any) -> Any:
    """A twin that returns the class scores alone. A wrapper would put a prefix on every layer's name."""
    while isinstance(module, (torch.nn.DataParallel, torch.nn.parallel.DistributedDataParallel)):
        module = module.module
    module = getattr(module, "_orig_mod", module).cpu().float()
    for part in module.modules():
        part.training = False  # An exported program refuses eval().
    original = type(module)

    def forward(self: Any, images: torch.Tensor) -> torch.Tensor:
        return class_scores(original.forward(self, images))

    twin: Any = object.__new__(type(original.__name__, (original,), {"forward": forward}))
    twin.__dict__.update(module.__dict__)
    return twin


def class_scores(result: Any) -> torch.Tensor:
    named = getattr(result, "logits", result.get("logits") if isinstance(result, Mapping) else None)
    if named is not None:
        result = named
    if isinstance(result, Mapping):
        result = list(result.values())
    parts = result if isinstance(result, (tuple, list)) else [result]
    tables = [p for p in parts if isinstance(p, torch.Tensor) and p.dim() == 2 and p.is_floating_point()]
    if len(tables) != 1:
        raise ExportError(
            f"The model returns {len(tables)} tables of batch by classes, and exactly one is needed. "
            "Export a module whose forward returns the class scores."
        )
    return tables[0]


def completed(settings: Preprocessing, module: Any) -> Preprocessing:
    if min(settings.height, settings.width) < 1:
        raise ExportError("The size of the model's input is not known. Give --size, such as --size 224x224.")
    kernels = (weight.shape[1] for weight in module.parameters() if weight.dim() == 4)
    channels = settings.channels or next(kernels, 1 if len(settings.mean) == 1 else 3)
    if channels not in (1, 3):
        raise ExportError(f"The model seems to take {channels} channels. Give --channels 1 or --channels 3.")
    mean, std = [float(value) for value in settings.mean], [float(value) for value in settings.std]
    if {len(mean), len(std)} - {0, 1, channels} or 0 in std:
        raise ExportError(f"--mean and --std take 1 value or one a channel ({channels}); --std cannot be 0.")
    return dataclasses.replace(settings, channels=channels, mean=mean, std=std)


def check_images(shape: Sequence[int]) -> torch.Tensor:
    """LatentLens makes the same numbers when it opens the model."""
    index = torch.arange(CHECK_IMAGES * math.prod(shape))
    return ((index * 37 % 129 - 64) / 64).reshape(CHECK_IMAGES, *shape)


def check_outputs(module: Any, shape: Sequence[int], batch: int) -> torch.Tensor:
    def run(image: torch.Tensor, filler: float) -> Any:
        return module(torch.cat([image[None], torch.full(((batch or 2) - 1, *shape), filler)]))[0]

    try:
        first, second = (
            torch.stack([run(image, filler) for image in check_images(shape)]) for filler in (0.0, 1.0)
        )
    except (RuntimeError, ValueError, TypeError, AssertionError) as error:
        raise ExportError(
            f"The model does not run on images of {' x '.join(map(str, shape))}: {first_line(error)} "
            "Check --size and --channels."
        ) from error
    if not first.isfinite().all():
        raise ExportError("The model's outputs are not finite. Check its weights.")
    if (first - second).abs().max() > 1e-4 * first.abs().max():
        raise ExportError(
            "The model's answers depend on chance or on the rest of the batch, as in training mode. Call "
            "eval() before torch.export.export, and pass training=self.training to functional dropout."
        )
    return first


def write_torchscript(module: Any, example: torch.Tensor, metadata: str, file: Path) -> None:
    buffer = io.BytesIO()
    with torch.no_grad():
        traced = torch.jit.trace(module, example, check_trace=False)
    torch.jit.save(traced, buffer, _extra_files={"latentlens.json": metadata})
    # The debug members quote the source files, with their paths.
    with zipfile.ZipFile(buffer) as archive, zipfile.ZipFile(file, "w") as stripped:
        for name in archive.namelist():
            if not name.endswith(".debug_pkl"):
                stripped.writestr(zipfile.ZipInfo(name), archive.read(name))


def write_onnx(module: Any, example: torch.Tensor, metadata: str, file: Path, fixed_batch: bool) -> None:
    onnx = require("onnx")
    # Neither exporter may optimise: that merges batch norms into convolutions, and their layers are lost.
    names: dict[str, Any] = {"input_names": ["images"], "output_names": ["scores"]}
    try:
        sizes = None if fixed_batch else ({0: torch.export.Dim.AUTO},)
        program: Any = torch.onnx.export(
            module, (example,), dynamo=True, optimize=False, verbose=False, dynamic_shapes=sizes, **names
        )
        model = program.model_proto
    except Exception as error:
        print(
            f"Trying PyTorch's older exporter, since the newer one failed: {first_line(error)}",
            file=sys.stderr,
        )
        if "dynamo" in torch.onnx.export.__code__.co_varnames:
            names["dynamo"] = False
        axes = None if fixed_batch else {"images": {0: "batch"}, "scores": {0: "batch"}}
        with tempfile.TemporaryDirectory(dir=file.parent) as folder:
            draft = os.path.join(folder, "draft.onnx")
            torch.onnx.export(
                module, (example,), draft, do_constant_folding=False, dynamic_axes=axes, **names
            )
            model = onnx.load(draft)
    for body in (model.graph, *model.functions):
        strip_paths(body)
    model.metadata_props.add(key="latentlens", value=metadata)
    # One ONNX file holds at most 2 GB.
    large = sum(tensor.numel() * tensor.element_size() for tensor in module.state_dict().values()) > 1.8e9
    onnx.save(model, str(file), save_as_external_data=large, location=file.name + ".data")


def strip_paths(body: Any) -> None:
    for node in body.node:
        node.ClearField("doc_string")
        for entry in [entry for entry in getattr(node, "metadata_props", []) if "stack_trace" in entry.key]:
            node.metadata_props.remove(entry)
        for attribute in node.attribute:
            for graph in (attribute.g, *attribute.graphs):
                strip_paths(graph)


def require(package: str) -> Any:
    try:
        return importlib.import_module(package)
    except ImportError as error:
        missing = (error.name or package).partition(".")[0]
        raise ExportError(f"This Python cannot import {package}: {error}. Install {missing}.") from error


def first_line(error: BaseException) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".") + "."


def read_weights(file: Path) -> dict[str, Any]:
    with file.open("rb") as stream:
        is_safetensors = stream.read(9)[4:] == b"\0\0\0\0{"
    try:
        if is_safetensors:
            state = require("safetensors.torch").load_file(file)
        else:
            with getattr(torch.serialization, "safe_globals", lambda _: io.BytesIO())([argparse.Namespace]):
                state = torch.load(file, map_location="cpu", weights_only=True)
    except Exception as error:
        raise ExportError(
            f"{file}: It is damaged, or holds more than weights and would run code when loaded. If you trust "
            "it, load it in a function of your own and give that as the SOURCE."
        ) from error
    for key in ("state_dict", "model_state_dict", "model", "net"):
        if isinstance(state, Mapping) and isinstance(state.get(key), Mapping):
            state = state[key]
    if not isinstance(state, Mapping) or not state or not all(map(torch.is_tensor, state.values())):
        raise ExportError(
            f"{file}: It holds no state_dict. Save one with torch.save(model.state_dict(), FILE)."
        )
    return dict(state)


def with_weights(build: Callable[..., Any], file: Path, resizable: bool) -> Any:
    """With a resizable architecture, the number of classes follows the weights."""
    state, module = read_weights(file), build()
    wanted = module.state_dict()
    for prefix in ("module.", "_orig_mod.", "model.", "module."):
        if all(key.startswith(prefix) for key in state) and not state.keys() <= wanted.keys():
            state = {key[len(prefix) :]: value for key, value in state.items()}
    rows = {len(value) for key, value in state.items() if key in wanted and value.shape != wanted[key].shape}
    if resizable and len(rows) == 1:
        module = build(num_classes=rows.pop())
    try:
        module.load_state_dict(state)
    except RuntimeError as error:
        detail = " ".join(str(error).split("\n", 1)[-1].split())[:300]
        raise ExportError(f"{file}: The weights are for another network. {detail}") from error
    return module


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


def export_forest(forest: Any, out: str | Path) -> None:
    """Writes a fitted scikit-learn forest or tree as VoTE's JSON, with its class and feature names."""
    kinds = {"RandomForestClassifier", "ExtraTreesClassifier", "DecisionTreeClassifier"}
    if not kinds & {kind.__name__ for kind in type(forest).__mro__}:
        raise ExportError(
            f"A {type(forest).__name__} cannot be exported. Give one of {', '.join(sorted(kinds))}."
        )
    if getattr(forest, "n_outputs_", 0) != 1 or len(forest.classes_) < 2:
        raise ExportError("The forest must be fitted, to one column of labels with two or more classes.")

    def shares(weights: list[float]) -> list[float]:
        # Before version 1.4, scikit-learn keeps counts.
        total = sum(weights)
        return weights if total == 0 or math.isclose(total, 1) else [weight / total for weight in weights]

    trees = [
        {
            "nb_inputs": int(forest.n_features_in_),
            "nb_outputs": len(forest.classes_),
            "normalize": False,
            "left": tree.children_left.tolist(),
            "right": tree.children_right.tolist(),
            "feature": tree.feature.tolist(),
            # A split that only parts missing values from the rest has an infinite threshold.
            "threshold": [min(threshold, sys.float_info.max) for threshold in tree.threshold.tolist()],
            "value": [shares(node[0]) for node in tree.value.tolist()],
        }
        for tree in (member.tree_ for member in getattr(forest, "estimators_", [forest]))
    ]
    labels = [int(c) if isinstance(c, float) and c.is_integer() else c for c in forest.classes_.tolist()]
    model = {
        "post_process": "divisor",
        "precision": "single",
        "classes": [str(label) for label in labels],
        "feature_names": [str(name) for name in getattr(forest, "feature_names_in_", [])],
        "trees": trees,
    }
    Path(out).write_text(json.dumps(model, separators=(",", ":")) + "\n", encoding="utf-8")


def run_for_forest(file: Path, out: Path) -> None:
    if out.suffix != ".json" or out.resolve() == file.resolve():
        raise ExportError(f"{out}: A forest is written as JSON. Give --out a new name that ends in .json.")
    # joblib reads plain pickles too.
    export_forest(require("joblib").load(file), out)
    print(f"Wrote {out}.")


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


def parse_arguments(arguments: Sequence[str] | None) -> argparse.Namespace:
    def numbers(text: str) -> list[float]:
        return [float(part) for part in text.split(",")]

    def size(text: str) -> tuple[int, int]:
        width, _, height = text.lower().partition("x")
        return int(width), int(height or width)

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("source", metavar="SOURCE")
    add("--out", type=Path, required=True, help="model.onnx for ONNX, or model.pt for TorchScript")
    add("--weights", type=Path, metavar="FILE", help="a state_dict, from torch.save or safetensors")
    add("--classes", type=Path, metavar="FILE", help="one name a line, in the order of the outputs")
    add("--size", type=size, metavar="WxH", help="of the model's input")
    add("--channels", type=int, choices=[1, 3])
    add("--resize", type=int, dest="shorter_side", help="scale to this and cut out the centre; 0 stretches")
    add("--interpolation", choices=PILLOW_FILTERS)
    add("--colour", choices=["rgb", "bgr", "yuv"])
    add("--scale", type=float, help="255 for a model that takes pixels in 0..255")
    add("--mean", type=numbers, metavar="A,B,C", help="subtracted after the scale")
    add("--std", type=numbers, metavar="A,B,C")
    return parser.parse_args(arguments)


def run(options: argparse.Namespace) -> None:
    if options.source.startswith("sklearn:"):
        run_for_forest(Path(options.source.removeprefix("sklearn:")), options.out)
        return
    require("torch")
    checked_destination(options.out)
    if options.out.resolve() == (options.weights and options.weights.resolve()):
        raise ExportError(f"{options.out}: That would overwrite the weights. Choose another name for --out.")
    source = load(options.source, options.weights)
    settings = source.preprocessing
    if options.size:
        # The share of the image that is cut out stays the same.
        settings.shorter_side = (
            settings.shorter_side * min(options.size) // max(min(settings.width, settings.height), 1)
        )
        settings.width, settings.height = options.size
    for field in dataclasses.fields(settings):
        if (value := getattr(options, field.name, None)) is not None:
            setattr(settings, field.name, value)
    if options.classes:
        lines = options.classes.read_text(encoding="utf-8-sig").splitlines()
        source.classes = [line.strip() for line in lines if line.strip()]
    metadata = export(source.module, options.out, settings, source.classes, source.batch)
    print(f"Wrote {options.out} with {len(source.classes)} class names and this preprocessing:")
    print(json.dumps(metadata["preprocessing"]))


def main(arguments: Sequence[str] | None = None) -> int:
    options = parse_arguments(arguments)
    try:
        run(options)
    except ExportError as error:
        print(error, file=sys.stderr)
        return 2
    except Exception as error:
        cause = f"{type(error).__name__}: {first_line(error)}"
        print(
            f"{options.source}: It could not be exported. {cause} Check the names and paths.", file=sys.stderr
        )
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
