"""Holds the robustness table to Pillow and PyTorch on the garments, ranks three models, and times it."""

import io
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from diagnosed_projects import Bench
from PIL import Image, ImageFilter
from processes import THREADS, arguments, run, verdict
from safetensors.torch import load_file, save_file
from sklearn.linear_model import LogisticRegression
from torchvision import transforms


def compressed(image: Image.Image) -> Image.Image:
    saved = io.BytesIO()
    image.save(saved, "JPEG", quality=10)
    return Image.open(saved)


CHANGES: dict[str, Callable[[Image.Image], Image.Image]] = {
    "rotate=90": lambda image: image.transpose(Image.Transpose.ROTATE_90),
    "rotate=15": lambda image: image.rotate(15, Image.Resampling.BILINEAR),
    "exposure=4": lambda image: image.point(lambda value: min(255, 4 * value)),
    "blur=2": lambda image: image.filter(ImageFilter.GaussianBlur(0.02 * min(image.size))),
    "jpeg=10": compressed,
}
FLAGS = [f"--condition={condition}" for condition in CHANGES]


def agreement(bench: Bench) -> None:
    network = torch.jit.load(bench.model("clothing").with_suffix(".pt"))
    normalise = transforms.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])
    steps = transforms.Compose(
        [transforms.Resize(128), transforms.CenterCrop(128), transforms.ToTensor(), normalise]
    )
    labels = bench.sets["clothing"]["test"].labels
    images = [Image.open(bench.image("clothing", "test", row)).convert("RGB") for row in range(len(labels))]
    table = bench.verb("robustness", bench.project("clothing"), *FLAGS).result
    for (name, change), ours in zip(CHANGES.items(), table["conditions"], strict=True):
        with torch.inference_mode():
            batches = torch.stack([steps(change(image)) for image in images]).split(32)
            theirs = np.mean(torch.cat([network(batch) for batch in batches]).argmax(1).numpy() == labels)
        met = verdict(abs(ours["accuracy"] - theirs) <= 0.01)
        print(f"{name}: {ours['accuracy']:.1%}, and Pillow with PyTorch {theirs:.1%}: {met}")


def ranking(bench: Bench) -> None:
    """The last layer is fitted to fewer and fewer training images."""
    train, source = bench.sets["clothing"]["train"], bench.model("clothing").parent
    for stride in (1, 10, 60):
        folder = bench.fresh("model")
        folder.mkdir()
        shutil.copy(source / "config.json", folder)
        head = LogisticRegression(C=0.1, max_iter=500).fit(train.features[::stride], train.labels[::stride])
        last = {"fc.weight": head.coef_, "fc.bias": head.intercept_}
        weights = {name: torch.tensor(values).float().contiguous() for name, values in last.items()}
        save_file(load_file(source / "model.safetensors") | weights, folder / "model.safetensors")
        project, test = bench.fresh("ranked"), bench.photos / "clothing/test"
        bench.verb("analyze", project, "--model", folder / "model.safetensors", "--train", test)
        table = bench.verb("robustness", project, *FLAGS).result
        accuracies = np.round([one["accuracy"] for one in table["conditions"]], 2)
        print(f"1 training image in {stride}: clean {table['clean']['accuracy']:.2f}, changed {accuracies}")


def rates(bench: Bench) -> None:
    """As whole processes. The bare rate is the better of one before and one after."""

    def bare_rate() -> float:
        program = bench.program.parents[1] / "tests/bin/benchmark-forward"
        return float(1_000 / run(program, bench.model("clothing"), 1_000, THREADS, 128).result["seconds"])

    for verb, *flags in (("robustness", "--set", "val"), ("fuzz", "--calls", "6000")):
        bare = bare_rate()
        timed = bench.verb(verb, bench.project("clothing"), *flags)
        bare = max(bare, bare_rate())
        calls = timed.result.get("candidates") or sum(one["count"] for one in timed.result["conditions"])
        share = calls / timed.seconds / bare
        print(
            f"{verb}: {calls:,} calls in {timed.seconds:.0f} s, {share:.0%} of the bare {bare:.0f} a second: "
            f"{verdict(share >= 0.85)}"
        )


def main() -> None:
    options = arguments(__doc__)
    if not options.data:
        print("This needs the photographs of the reference data.")
        return
    torch.set_num_threads(THREADS)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options.build, options.data, Path(scratch))
        agreement(bench)
        ranking(bench)
        rates(bench)


if __name__ == "__main__":
    main()
