#!/usr/bin/env python3
"""Draws roads, trains a small network to steer on them, and writes both beside this script."""

import json
from pathlib import Path

import numpy as np
import onnx
import torch
from PIL import Image, ImageDraw
from torch import nn

FOLDER = Path(__file__).resolve().parent
WIDTH, HEIGHT, HORIZON = 320, 160, 62
CROP = (0, 56, 0, 8)
INPUT = (64, 32)
FULL_LOCK = 25
FRAMES = 48

Colour = tuple[int, ...]


def draw_road(bend: float, offset: float, random: np.random.Generator) -> Image.Image:
    """The bend, and the car's offset from the middle, run from -1 at the left to 1."""
    light = random.uniform(0.8, 1.1)

    def lit(*colour: int) -> Colour:
        return tuple(min(255, int(light * value)) for value in colour)

    def place(side: float, nearness: float) -> tuple[float, float]:
        x = WIDTH / 2 + 150 * bend * (1 - nearness) ** 3 + (150 * side - 50 * offset) * (0.04 + nearness)
        return 2 * x, 2 * (HORIZON + nearness * (HEIGHT - HORIZON))

    def strip(left: float, right: float, colour: Colour, far: float = 0, near: float = 1) -> None:
        steps = np.linspace(far, near, 16)
        pen.polygon([place(left, n) for n in steps] + [place(right, n) for n in steps[::-1]], fill=colour)

    image = Image.new("RGB", (2 * WIDTH, 2 * HEIGHT), lit(150, 190, 230))
    pen = ImageDraw.Draw(image)
    peaks = [(2 * x, 2 * (HORIZON - random.uniform(4, 30))) for x in range(0, WIDTH + 1, 40)]
    pen.polygon([(0, 2 * HORIZON), *peaks, (2 * WIDTH, 2 * HORIZON)], fill=lit(105, 130, 150))
    pen.rectangle((0, 2 * HORIZON, 2 * WIDTH, 2 * HEIGHT), fill=lit(int(random.uniform(80, 130)), 140, 75))
    strip(-1.12, 1.12, lit(190, 175, 135))
    strip(-1, 1, lit(88, 88, 94))
    for edge in (-0.93, 0.93):
        strip(edge - 0.02, edge + 0.02, lit(235, 235, 235))
    for start in (np.arange(6) + random.uniform()) / 6:
        strip(-0.02, 0.02, lit(235, 205, 90), start**2, (start + 0.08) ** 2)
    for nearness in np.sort(random.uniform(0.05, 0.4, 5)):
        x, y = place(random.choice((-1, 1)) * random.uniform(1.7, 5), nearness)
        size = 20 + 220 * nearness
        pen.polygon([(x - size / 4, y), (x, y - size), (x + size / 4, y)], fill=lit(40, 90, 55))
    return image.reduce(2)


def drive(count: int, seed: int) -> list[tuple[Image.Image, float]]:
    random = np.random.default_rng(seed)
    scenes = zip(random.uniform(-0.9, 0.9, count), random.uniform(-0.6, 0.6, count), strict=True)
    return [(draw_road(bend, offset, random), FULL_LOCK * (bend - 0.3 * offset)) for bend, offset in scenes]


def tensors(frames: list[tuple[Image.Image, float]]) -> tuple[torch.Tensor, torch.Tensor]:
    box = (CROP[0], CROP[1], WIDTH - CROP[2], HEIGHT - CROP[3])
    pixels = np.stack([image.crop(box).resize(INPUT, Image.Resampling.BILINEAR) for image, _ in frames])
    angles = torch.tensor([[angle] for _, angle in frames], dtype=torch.float32)
    return torch.from_numpy(pixels).permute(0, 3, 1, 2) / 127.5 - 1, angles


class Driver(nn.Module):  # type: ignore[misc]  # The checker runs without PyTorch.
    def __init__(self) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(3, 16, 5, 2)
        self.conv2 = nn.Conv2d(16, 32, 3, 2)
        self.conv3 = nn.Conv2d(32, 32, 3, 2)
        self.fc1 = nn.Linear(32 * 2 * 6, 64)
        self.fc2 = nn.Linear(64, 32)
        self.fc3 = nn.Linear(32, 1)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        for convolution in (self.conv1, self.conv2, self.conv3):
            x = nn.functional.elu(convolution(x))
        x = nn.functional.elu(self.fc2(nn.functional.elu(self.fc1(x.flatten(1)))))
        degrees: torch.Tensor = FULL_LOCK * self.fc3(x)
        return degrees


def train() -> Driver:
    torch.manual_seed(0)
    images, angles = tensors(drive(1024, seed=1))
    driver = Driver()
    optimiser = torch.optim.Adam(driver.parameters())
    epochs, batch = 10, 32
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=epochs * len(images) // batch)
    for _ in range(epochs):
        for rows in torch.randperm(len(images)).split(batch):
            optimiser.zero_grad()
            torch.autograd.backward(nn.functional.mse_loss(driver(images[rows]), angles[rows]))
            optimiser.step()
            schedule.step()
    driver.eval()
    return driver


def export(driver: Driver, file: Path) -> None:
    example = torch.zeros(1, 3, INPUT[1], INPUT[0])
    axes = {"frames": {0: "batch"}, "degrees": {0: "batch"}}
    torch.onnx.export(
        driver,
        (example,),
        file,
        dynamo=False,
        input_names=["frames"],
        output_names=["degrees"],
        dynamic_axes=axes,
    )
    model = onnx.load(file)
    steps = {"crop": CROP, "channels": 3, "width": INPUT[0], "height": INPUT[1], "mean": [0.5], "std": [0.5]}
    onnx.helper.set_model_props(model, {"latentlens": json.dumps({"version": 1, "preprocessing": steps})})
    onnx.save(model, file)


def main() -> None:
    torch.set_num_threads(1)
    export(train(), FOLDER / "driver.onnx")
    (FOLDER / "frames").mkdir(exist_ok=True)
    lines = ["image,steering_degrees"]
    for index, (image, angle) in enumerate(drive(FRAMES, seed=2)):
        image.save(FOLDER / f"frames/{index:02}.jpg", quality=80, optimize=True)
        lines.append(f"frames/{index:02}.jpg,{angle:.2f}")
    (FOLDER / "log.csv").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
