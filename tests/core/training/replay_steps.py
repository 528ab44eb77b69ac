"""Takes three full-batch steps in PyTorch from each case's first weights, and prints how far ours end up.

Usage: replay_steps.py SET.npz FOLDER CASE...  The folder holds CASE-start.pt and CASE.pt.
"""

import json
import math
import sys
from collections import OrderedDict

import numpy as np
import torch
from torch import nn

torch.set_num_threads(1)
arrays = np.load(sys.argv[1])
labels = torch.from_numpy(arrays["labels"])
distances = {}
for case in sys.argv[3:]:
    extras = {"latentlens.json": ""}
    ours = torch.jit.load(f"{sys.argv[2]}/{case}.pt", _extra_files=extras)
    start = torch.jit.load(f"{sys.argv[2]}/{case}-start.pt").state_dict()
    metadata = json.loads(extras["latentlens.json"])
    recipe, steps = metadata["training"], metadata["preprocessing"]
    images = (torch.from_numpy(arrays["images"])[:, None] / 255 - steps["mean"][0]) / steps["std"][0]

    widths = {"conv1": 6, "conv2": 16, "fc1": 120, "fc2": 84, "fc3": 10} | recipe["widths"]
    activations = {"own": nn.ReLU, "tanh": nn.Tanh, "sigmoid": nn.Sigmoid, "logsigmoid": nn.LogSigmoid}
    layers, inputs = OrderedDict(), 1
    for name, width in widths.items():
        bias = name not in recipe["without_bias"]
        if name == "fc1":
            layers["flatten"], inputs = nn.Flatten(), inputs * 16
        layers[name] = (
            nn.Conv2d(inputs, width, 5, bias=bias) if "conv" in name else nn.Linear(inputs, width, bias)
        )
        if name != "fc3":
            layers[name + "-activation"] = activations[recipe["activation"]]()
        if "conv" in name:
            layers[name + "-pool"] = nn.AvgPool2d(2)
        inputs = width
    network = nn.Sequential(layers)
    network.load_state_dict(start)

    kind = {"adam": torch.optim.Adam, "adamw": torch.optim.AdamW, "adagrad": torch.optim.Adagrad}
    options = {"lr": recipe["learning_rate"], "weight_decay": recipe["weight_decay"]}
    if recipe["optimiser"] == "sgd":
        optimiser = torch.optim.SGD(network.parameters(), momentum=0.9, **options)
    else:
        optimiser = kind[recipe["optimiser"]](network.parameters(), **options)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, 3)
    for _ in range(3):
        if recipe["clears_gradients"]:
            optimiser.zero_grad()
        nn.functional.cross_entropy(network(images), labels).backward()
        optimiser.step()
        if recipe["scheduler"] == "cosine":
            schedule.step()

    # As a share of the way that each tensor has moved.
    shares = [
        ((ours.state_dict()[name] - value).norm() / (value - start[name]).norm()).item()
        for name, value in network.state_dict().items()
    ]
    shares.append((ours(images) - network(images)).abs().max().item())
    distances[case] = max(shares) if all(map(math.isfinite, shares)) else 1
print(json.dumps(distances))
