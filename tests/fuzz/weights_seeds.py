"""Writes the first inputs of the Weights target. Usage: weights_seeds.py FOLDER"""

import io
import sys
import zipfile
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import nn


def saved(contents: Any, **options: Any) -> bytes:
    buffer = io.BytesIO()
    torch.save(contents, buffer, **options)
    return buffer.getvalue()


def pickled(contents: Any, protocol: int) -> bytes:
    with zipfile.ZipFile(io.BytesIO(saved(contents, pickle_protocol=protocol))) as archive:
        return archive.read("archive/data.pkl")


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    small = nn.Sequential(nn.Conv2d(1, 2, 1), nn.BatchNorm2d(2).half(), nn.Linear(2, 3).bfloat16())
    lenet = nn.Sequential(
        nn.Conv2d(1, 6, 5), nn.Conv2d(6, 16, 5), nn.Linear(256, 120), nn.Linear(120, 84), nn.Linear(84, 3)
    )
    checkpoint = {
        "model": small.state_dict(prefix="module."),
        "more": [{1}, 2**70, 0.5, b"x", small[0].weight],
    }
    seeds = [safetensors.torch.save(small.state_dict(), {"format": "pt"})]
    seeds += [saved(contents, _use_new_zipfile_serialization=False) for contents in (checkpoint, nn.ReLU())]
    for contents in checkpoint, small[0], {"ema": lenet.state_dict(), "model": lenet.state_dict()}:
        seeds += [pickled(contents, protocol) for protocol in (2, 5)]
    for index, seed in enumerate(seeds):
        (folder / f"seed-{index}").write_bytes(seed)


if __name__ == "__main__":
    main(Path(sys.argv[1]) / "Weights")
