"""Writes the first inputs of the Model target. Usage: model_seeds.py FOLDER"""

import json
import sys
from pathlib import Path

from onnx import helper

NORMALISATION = {"mean": [0.5, 0.5, 0.5], "std": [0.2, 0.2, 0.2]}
CONFIGURATIONS = [
    {
        "version": 1,
        "classes": ["cat", "dog"],
        "preprocessing": {
            "channels": 3,
            "height": 4,
            "width": 4,
            "crop": [0, 1, 0, 1],
            "shorter_side": 8,
            **NORMALISATION,
        },
        "check": {"shape": [1, 3, 4, 4], "outputs": [0.5, 1]},
    },
    {
        "architecture": "resnet18",
        "num_classes": 2,
        "label_names": ["cat", "dog"],
        "pretrained_cfg": {
            "input_size": [3, 224, 224],
            "crop_pct": 0.95,
            "crop_mode": "center",
            **NORMALISATION,
        },
    },
    {
        "model_type": "convnext",
        "id2label": {"0": "cat", "1": "dog"},
        "image_processor_type": "ConvNextImageProcessor",
        "size": {"shortest_edge": 224},
        "crop_size": 224,
        "crop_pct": 0.875,
        "resample": 3,
        "rescale_factor": 0.004,
        "image_mean": [0.5, 0.5, 0.5],
    },
]

folder = Path(sys.argv[1]) / "Model"
folder.mkdir(parents=True, exist_ok=True)
seeds = [json.dumps(configuration).encode() for configuration in CONFIGURATIONS]
seeds.append(helper.make_model(helper.make_graph([], "graph", [], [])).SerializeToString())
seeds.append((2).to_bytes(8, "little") + b"{}")
for index, seed in enumerate(seeds):
    (folder / f"seed-{index}").write_bytes(seed)
