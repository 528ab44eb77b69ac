"""The steering study as one writes it in Python: OpenCV, a DataLoader, forward hooks and statsmodels.

Arguments: weights, the folder of the frames, the rows that LatentLens wrote, the threshold and the workers.
It takes the drawn parameters from those rows, so that the results can be compared.
"""

import json
import sys
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import pandas as pd
import torch
from PIL import Image
from safetensors.torch import load_file
from scipy import stats
from statsmodels.formula.api import ols
from torch import nn

BLURS = [
    lambda image: image,
    *(lambda image, side=side: cv2.blur(image, (side, side)) for side in (3, 4, 5)),
    *(lambda image, side=side: cv2.GaussianBlur(image, (side, side), 0) for side in (3, 5, 7)),
    *(lambda image, side=side: cv2.medianBlur(image, side) for side in (3, 5)),
    lambda image: cv2.blur(image, (6, 6)),
    lambda image: cv2.bilateralFilter(image, 9, 75, 75),
]


class PilotNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv1, self.conv2 = nn.Conv2d(3, 24, 5, 2), nn.Conv2d(24, 36, 5, 2)
        self.conv3, self.conv4, self.conv5 = (
            nn.Conv2d(36, 48, 5, 2),
            nn.Conv2d(48, 64, 3),
            nn.Conv2d(64, 64, 3),
        )
        self.fc1, self.fc2, self.fc3 = nn.Linear(1152, 100), nn.Linear(100, 50), nn.Linear(50, 10)
        self.fc4 = nn.Linear(10, 1)
        self.elu = nn.ELU()

    def forward(self, x):
        for layer in (self.conv1, self.conv2, self.conv3, self.conv4, self.conv5):
            x = self.elu(layer(x))
        x = x.flatten(1)
        for layer in (self.fc1, self.fc2, self.fc3):
            x = self.elu(layer(x))
        return self.fc4(x)


def change(image, row):
    height, width = image.shape[:2]
    if row.x or row.y:
        image = cv2.warpAffine(image, np.float64([[1, 0, row.x], [0, 1, row.y]]), (width, height))
    if row.scale != 1:
        zoom = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), 0, row.scale)
        image = cv2.warpAffine(image, zoom, (width, height))
    if row.contrast != 1:
        image = cv2.convertScaleAbs(image, alpha=row.contrast)
    if row.brightness:
        image = cv2.add(image, (row.brightness,) * 3 + (0,))
    image = BLURS[row.blur](image)
    return cv2.flip(image, 1) if row.flip else image


def prepare(image):
    fitted = np.asarray(Image.fromarray(image[60:-25]).resize((200, 66), Image.Resampling.BILINEAR))
    return torch.from_numpy(cv2.cvtColor(fitted, cv2.COLOR_BGR2YUV)).permute(2, 0, 1) / 127.5 - 1


class Changed(torch.utils.data.Dataset):
    def __init__(self, frames, table):
        self.frames, self.rows = frames, list(table.itertuples())

    def __len__(self):
        return len(self.rows)

    def __getitem__(self, index):
        return prepare(change(self.frames[self.rows[index].frame], self.rows[index]))


def compare(table: pd.DataFrame) -> dict[str, Any]:
    """Tukey's test goes by its critical range, since statsmodels' p for every pair is slow."""
    pooled = ols("deviation ~ inc", table).fit()
    result = {"slope": pooled.params["inc"]}
    count = table.group.nunique()
    if count > 1:
        q = stats.studentized_range.ppf(0.95, count, len(table) - count)
        for measure in ("inc", "deviation"):
            fit = ols(f"{measure} ~ group", table).fit()
            result[f"{measure}_f"] = fit.fvalue
            result[f"{measure}_range"] = q * np.sqrt(fit.mse_resid * count / len(table))
        separate = ols("deviation ~ inc * group", table).fit()
        result["interaction_f"] = separate.compare_f_test(ols("deviation ~ inc + group", table).fit())[0]
    return result


def main() -> None:
    weights, folder, rows, threshold, workers = sys.argv[1:]
    table = pd.read_csv(rows)
    frames = {name: np.asarray(Image.open(Path(folder) / name)) for name in table.frame.unique()}
    model = PilotNet().eval()
    model.load_state_dict(load_file(weights))
    layers = []

    def record(_module, _input, output):
        axes = tuple(range(1, output.dim()))
        low, high = output.amin(axes)[:, None], output.amax(axes)[:, None]
        means = output.mean((2, 3)) if output.dim() == 4 else output
        layers.append((means - low) / (high - low) > float(threshold))

    def run(inputs):
        layers.clear()
        return model(inputs)[:, 0], torch.cat(layers, 1)

    model.elu.register_forward_hook(record)
    with torch.inference_mode():
        baseline = run(torch.stack([prepare(frame) for frame in frames.values()]))[1].any(0)
        loader = torch.utils.data.DataLoader(Changed(frames, table), batch_size=32, num_workers=int(workers))
        answers = [(angles, (active & ~baseline).sum(1)) for angles, active in map(run, loader)]
    predictions, inc = (torch.cat(part).numpy() for part in zip(*answers, strict=True))
    agreement = {
        "same_inc": float(np.mean(inc == table.inc)),
        "largest_difference": float(np.abs(predictions - table.prediction).max()),
    }
    table = table.assign(inc=inc, deviation=np.abs(predictions - table.expected))
    sizes = [compare(part) for _, part in table.groupby("size")]
    print(json.dumps({"covered": int(baseline.sum()), "sizes": sizes, **agreement}))


if __name__ == "__main__":
    main()
