"""Times a folder of JPEGs through ResNet-18 beside the usual ImageFolder and DataLoader loop."""

import random
import sys
import tempfile
from pathlib import Path

import torch
import torchvision
from photographs import photographs
from processes import THREADS, arguments, fastest, run, verdict

COUNT = 1000
CLASSES = 10


def write_inputs(folder: Path, data: Path | None) -> None:
    """Crops of ImageNet's usual size. The weights are untrained, which costs the same time."""
    sources, chance = photographs(data), random.Random(0)
    for index in range(COUNT):
        source = sources[index % len(sources)]
        left, top = (chance.randrange(side // 4) for side in source.size)
        box = (left, top, left + source.width * 3 // 4, top + source.height * 3 // 4)
        (folder / f"images/c{index % CLASSES}").mkdir(parents=True, exist_ok=True)
        source.resize((500, 375), box=box).save(folder / f"images/c{index % CLASSES}/{index}.jpg", quality=90)
    torch.manual_seed(0)
    torch.jit.trace(torchvision.models.resnet18().eval(), torch.zeros(2, 3, 224, 224)).save(
        folder / "resnet18.pt"
    )


def main() -> None:
    options = arguments(__doc__)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_inputs(folder, options.data)
        model, images = folder / "resnet18.pt", folder / "images"
        analyze = [
            options.build / "bin/latentlens",
            "analyze",
            "--json",
            "--device",
            "cpu",
            "--threads",
            THREADS,
        ]
        # With untrained weights a trial run would go on to search for better preprocessing.
        ours = run(*analyze, "--model", model, "--train", images, "--preset", "imagenet", "--no-predictions")
        script = Path(__file__).with_name("usual_loop.py")
        peer = fastest(
            [run(sys.executable, script, "photographs", model, workers, images) for workers in (0, 2)]
        )

    print(
        f"{COUNT:,} JPEGs of 500 x 375 through ResNet-18, {THREADS} threads; "
        "Python with the better of 0 and 2 workers"
    )
    for title, mine, theirs in (
        ("whole process", ours.seconds, peer.seconds),
        ("the loop alone", ours.result["seconds"]["extract"], peer.result["seconds"]),
    ):
        print(
            f"{title}: ours {mine:.1f} s, Python {theirs:.1f} s; "
            f"{theirs / mine:.2f} times as fast; target 1.3: {verdict(theirs >= 1.3 * mine)}"
        )
    print(f"LSCD: ours {ours.result['sets']['train']['lscd']:.5f}, Python {peer.result['lscd']:.5f}")


if __name__ == "__main__":
    main()
