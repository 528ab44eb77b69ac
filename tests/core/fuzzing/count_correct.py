"""count_correct.py MODEL FOLDER MEAN STD [SHORTER_SIDE CROP]: runs exported images in PyTorch."""

import json
import sys
from pathlib import Path

import torch
from PIL import Image
from torchvision import transforms

model, folder, mean, deviation, *sizes = sys.argv[1:]
steps = [transforms.Resize(int(sizes[0])), transforms.CenterCrop(int(sizes[1]))] if sizes else []
steps += [transforms.ToTensor(), transforms.Normalize(json.loads(f"[{mean}]"), json.loads(f"[{deviation}]"))]
network, prepare = torch.jit.load(model).eval(), transforms.Compose(steps)
classes = sorted(Path(folder).iterdir())
count = correct = 0
with torch.inference_mode():
    for position, images in enumerate(classes):
        label = int(images.name) if images.name.isdigit() else position
        for batch in torch.stack([prepare(Image.open(file)) for file in images.iterdir()]).split(256):
            count += len(batch)
            correct += int((network(batch).argmax(1) == label).sum())
print(json.dumps({"count": count, "correct": correct}))
