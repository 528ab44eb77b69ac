"""Downloads two pretrained models, and compares our logits with Python's from JPEG files on."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import timm
import torch
from huggingface_hub import hf_hub_download
from photographs import photographs
from PIL import Image
from processes import ROOT, arguments, run, verdict
from transformers import AutoImageProcessor, AutoModelForImageClassification

RESNET, VIT = "timm/resnet18.a1_in1k", "google/vit-base-patch16-224"


def export(source: str, out: Path) -> Path:
    script = ROOT / "resources/scripts/export_model.py"
    subprocess.run([sys.executable, script, source, "--out", out], check=True, capture_output=True)
    return out


def compare(
    build: Path, folder: Path, title: str, model: Path | str, expected: torch.Tensor, layer: str = "logits"
) -> None:
    program, project = build / "bin/latentlens", folder / "project"
    run(
        program,
        "analyze",
        "--json",
        "--project",
        project,
        "--model",
        model,
        "--train",
        folder / "images",
        "--layer",
        layer,
        "--no-predictions",
    )
    run(program, "export", "--json", "--project", project, "--out", folder / "ours.npz")
    difference = np.abs(np.load(folder / "ours.npz")["latents"] - expected.numpy()).max()
    print(
        f"{title}, {layer}: largest difference {difference:.1e}; target 1e-3: {verdict(difference <= 1e-3)}"
    )


def hooked(module: torch.nn.Module, forward: Callable[[], torch.Tensor]) -> tuple[torch.Tensor, torch.Tensor]:
    seen = []
    module.register_forward_hook(lambda _module, _inputs, output: seen.append(output.mean((2, 3))))
    return forward(), seen[0]


def main() -> None:
    options = arguments(__doc__)
    with tempfile.TemporaryDirectory() as name, torch.no_grad():
        folder = Path(name)
        (folder / "images/all").mkdir(parents=True)
        for index, photograph in enumerate(photographs(options.data)[:8]):
            photograph.save(folder / f"images/all/{index}.jpg", quality=92)
        images = [Image.open(file) for file in sorted((folder / "images/all").iterdir())]
        print(f"{len(images)} photographs of {images[0].width} x {images[0].height}")

        resnet = timm.create_model(f"hf-hub:{RESNET}", pretrained=True).eval()
        transform = timm.data.create_transform(**timm.data.resolve_data_config({}, model=resnet))
        logits, inner = hooked(
            resnet.layer3, lambda: resnet(torch.stack([transform(image) for image in images]))
        )
        hf_hub_download(RESNET, "config.json")
        for title, model in (
            ("ResNet-18 from its safetensors", hf_hub_download(RESNET, "model.safetensors")),
            ("ResNet-18 as TorchScript", export("timm:resnet18.a1_in1k", folder / "resnet.pt")),
            ("ResNet-18 as ONNX", export("timm:resnet18.a1_in1k", folder / "resnet.onnx")),
        ):
            compare(options.build, folder, title, model, logits)
            compare(options.build, folder, title, model, inner, "layer3")

        inputs = AutoImageProcessor.from_pretrained(VIT, use_fast=False)(images, return_tensors="pt")
        logits = AutoModelForImageClassification.from_pretrained(VIT).eval()(**inputs).logits
        compare(
            options.build,
            folder,
            "ViT through the export script",
            export(f"hf:{VIT}", folder / "vit.onnx"),
            logits,
        )


if __name__ == "__main__":
    main()
