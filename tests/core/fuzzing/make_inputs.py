"""Writes small models and sets to fuzz, and what SciPy, Pillow and colorsys make of the transformations."""

import colorsys
import gzip
import io
import json
import shutil
import sys
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from scipy import ndimage
from torch import nn

OUT, SAMPLE = Path(sys.argv[1]), Path(sys.argv[2])
RANDOM = np.random.default_rng(0)
# Severity 4 for small images, for large ones, and halfway between.
CONSTANTS = {
    40: {
        "sigma": 0.8,
        "disc": (1, 0.2),
        "contrast": 0.3,
        "saturate": (2, 0.1),
        "value": 0.2,
        "jpeg": 50,
        "size": 0.75,
    },
    224: {
        "sigma": 4,
        "disc": (8, 0.5),
        "contrast": 0.1,
        "saturate": (5, 0.1),
        "value": 0.4,
        "jpeg": 10,
        "size": 0.3,
    },
    144: {
        "sigma": 2.4,
        "disc": (4.5, 0.35),
        "contrast": 0.2,
        "saturate": (3.5, 0.1),
        "value": 0.3,
        "jpeg": 30,
        "size": 0.525,
    },
}


def picture(values):
    return Image.fromarray(np.round(255 * np.clip(values, 0, 1)).astype(np.uint8))


def in_hsv(image, change):
    return np.array(
        [
            [colorsys.hsv_to_rgb(*change(*colorsys.rgb_to_hsv(*pixel))) for pixel in row]
            for row in image.tolist()
        ]
    )


def disc(radius, smoothing):
    y, x = np.mgrid[-10:11, -10:11]
    kernel = ndimage.gaussian_filter(1.0 * (x * x + y * y <= radius**2), smoothing, radius=1)
    return kernel[..., None] / kernel.sum()


def ssim(a, b):
    def mean(values):
        return ndimage.uniform_filter(values, (7, 7, 1))[3:-3, 3:-3]

    ma, mb = mean(a), mean(b)
    va, vb, cov = (49 / 48 * v for v in (mean(a * a) - ma * ma, mean(b * b) - mb * mb, mean(a * b) - ma * mb))
    return float(
        np.mean((2 * ma * mb + 1e-4) * (2 * cov + 9e-4) / ((ma * ma + mb * mb + 1e-4) * (va + vb + 9e-4)))
    )


def vif(first, second, windows):
    """Sheikh's formulas for the pixel domain."""
    a, b = (np.array(image.convert("L"), float) for image in (first, second))
    kept = held = 0
    for window in windows:
        half = window // 2

        def mean(x, half=half, window=window):
            return ndimage.gaussian_filter(x, window / 5, radius=half)[half:-half, half:-half]

        if window != windows[0]:
            a, b = mean(a)[::2, ::2], mean(b)[::2, ::2]
        va, vb = (np.maximum(mean(x * x) - mean(x) ** 2, 0) for x in (a, b))
        cov = mean(a * b) - mean(a) * mean(b)
        gain = np.maximum(cov / (va + 1e-10), 0)
        kept += np.log10(1 + gain**2 * va / (np.maximum(vb - gain * cov, 0) + 2)).sum()
        held += np.log10(1 + va / 2).sum()
    return kept / held


def transformations():
    similarities, fidelities = {}, {}
    for side, c in CONSTANTS.items():
        smooth = ndimage.gaussian_filter(RANDOM.normal(size=(side, side + 9, 3)), (1.5, 1.5, 0))
        smooth[:3, :3] = 0.1
        source = picture(0.5 + 1.5 * smooth)
        x = np.array(source) / 255
        buffer = io.BytesIO()
        source.save(buffer, "JPEG", quality=c["jpeg"])
        coarse = source.resize([int(length * c["size"]) for length in source.size], Image.BOX)
        (factor, offset), value = c["saturate"], c["value"]
        results = {
            "source": source,
            "gaussian-blur": picture(ndimage.gaussian_filter(x, (c["sigma"], c["sigma"], 0), mode="nearest")),
            "defocus": picture(ndimage.convolve(x, disc(*c["disc"]), mode="mirror")),
            "contrast": picture((x - x.mean((0, 1))) * c["contrast"] + x.mean((0, 1))),
            "saturate": picture(in_hsv(x, lambda h, s, v, f=factor, o=offset: (h, min(1, s * f + o), v))),
            "brightness": picture(in_hsv(x, lambda h, s, v, more=value: (h, s, min(1, v + more)))),
            "jpeg": Image.open(buffer),
            "pixelate": coarse.resize(source.size, Image.NEAREST),
        }
        for name, result in results.items():
            result.save(OUT / f"{side}-{name}.png")
            fidelities[f"{side}-{name}"] = vif(source, result, (17, 9, 5, 3) if side >= 64 else (5, 3))
        similarities[side] = ssim(x, np.array(results["defocus"]) / 255)
    (OUT / "ssim.json").write_text(json.dumps(similarities))
    (OUT / "vif.json").write_text(json.dumps(fidelities))


def save_model(name, module, shape, **metadata):
    extra = {"latentlens.json": json.dumps(metadata)} if metadata else {}
    torch.jit.trace(module.eval(), torch.zeros(2, *shape)).save(OUT / name, _extra_files=extra)


def clothes():
    for split, count in (("train", 600), ("test", 200)):
        images, labels = (
            np.frombuffer(
                gzip.decompress((SAMPLE / f"{split}-{kind}-ubyte.gz").read_bytes()), np.uint8, offset=offset
            )
            for kind, offset in (("images-idx3", 16), ("labels-idx1", 8))
        )
        np.savez(OUT / f"{split}.npz", images=images.reshape(-1, 28, 28)[:count], labels=labels[:count])
    torch.onnx.export(
        torch.jit.load(SAMPLE / "lenet5.pt"),
        (torch.zeros(2, 1, 28, 28),),
        OUT / "lenet5.onnx",
        dynamo=False,
        input_names=["images"],
        dynamic_axes={"images": {0: "batch"}},
    )


def colours():
    """Photographs of many sizes, and a model without a dense layer that names the strongest channel."""
    for channel, name in enumerate(("a-red", "b-green", "c-blue")):
        (OUT / "colours" / name).mkdir(parents=True)
        for copy in range(8):
            shape = (100 + 7 * copy, 150 - 9 * copy, 3)
            picture(0.3 * RANDOM.random(shape) + 0.3 + 0.04 * (np.arange(3) == channel)).save(
                OUT / "colours" / name / f"{copy}.png"
            )
    means = [nn.AdaptiveAvgPool2d(1), nn.Flatten()]
    save_model("means.pt", nn.Sequential(*means), (3, 72, 72))
    for name, weight in (("biased.pt", np.diag([1.02, 1, 0.98])), ("two.pt", np.eye(3)[:2])):
        dense = nn.Linear(3, len(weight), bias=False)
        dense.weight.data = torch.tensor(weight, dtype=torch.float32)
        save_model(name, nn.Sequential(*means, dense), (3, 72, 72))
    dense = nn.Linear(3, 3, bias=False)
    dense.weight.data = torch.tensor(np.diag([1.02, 1, 0.98])[::-1].copy(), dtype=torch.float32)
    save_model(
        "reversed.pt", nn.Sequential(*means, dense), (3, 72, 72), classes=["c-blue", "b-green", "a-red"]
    )


shutil.rmtree(OUT, ignore_errors=True)
OUT.mkdir(parents=True)
transformations()
clothes()
colours()
