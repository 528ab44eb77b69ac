"""Photographs for the benchmarks that need them."""

from pathlib import Path

from PIL import Image
from sklearn.datasets import load_sample_images


def photographs(data: Path | None) -> list[Image.Image]:
    """The reference road frames, or else the two photographs that scikit-learn ships."""
    if data:
        return [
            Image.open(file).convert("RGB")
            for file in sorted((data / "driving/udacity-ch2/center").iterdir())[::10]
        ]
    return [Image.fromarray(pixels) for pixels in load_sample_images().images]
