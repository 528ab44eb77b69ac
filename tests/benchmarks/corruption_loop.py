"""corruption_loop.py MODEL NPZ MEAN STD ITERATIONS: a fuzzing loop over imagecorruptions."""

import importlib.util
import json
import sys
import time
import types
import warnings

import numpy as np
import torch
from skimage.filters import gaussian

# imagecorruptions 1.1.2 predates today's NumPy, scikit-image and setuptools.
warnings.simplefilter("ignore")
np.float_ = np.float64
if not importlib.util.find_spec("pkg_resources"):
    sys.modules["pkg_resources"] = types.SimpleNamespace(resource_filename=None)
import imagecorruptions  # noqa: E402

imagecorruptions.corruptions.gaussian = lambda image, sigma, multichannel: gaussian(
    image, sigma, channel_axis=-1
)

NAMES = ("fog", "contrast", "defocus_blur", "gaussian_blur")


def main(model_file: str, data: str, mean: str, deviation: str, iterations: str) -> None:
    model, random = torch.jit.load(model_file).eval(), np.random.default_rng(0)
    images = np.load(data)["images"]
    corrupting = total = 0.0
    for iteration in range(-5, int(iterations)):
        start = time.perf_counter()
        candidates = [
            imagecorruptions.corrupt(
                images[iteration], int(random.integers(1, 6)), NAMES[random.integers(len(NAMES))]
            )
            for _ in range(20)
        ]
        middle = time.perf_counter()
        batch = torch.tensor(np.stack(candidates)[:, None, 2:-2, 2:-2, 0]) / 255
        model((batch - float(mean)) / float(deviation)).argmax(1)
        if iteration >= 0:
            corrupting += middle - start
            total += time.perf_counter() - start
    print(
        json.dumps(
            {"rate": 20 * int(iterations) / total, "corrupting_rate": 20 * int(iterations) / corrupting}
        )
    )


if __name__ == "__main__":
    with torch.inference_mode():
        main(*sys.argv[1:])
