"""Times the steering study of 127 groups on PilotNet, beside the same study in Python with forward hooks."""

import sys
import tempfile
import warnings
from pathlib import Path

from processes import ROOT, THREADS, arguments, fastest, run, verdict

PEER = [sys.executable, Path(__file__).with_name("steering_hooks.py")]
PREPROCESSING = ["--preset", "signed", "--crop", "0,60,0,25", "--size", "200x66", "--colour", "yuv"]
THRESHOLD = 0.5


def write_untrained(folder: Path) -> Path:
    import torch
    from safetensors.torch import save_file
    from steering_hooks import PilotNet

    warnings.simplefilter("ignore")
    torch.manual_seed(0)
    model, example = PilotNet().eval(), torch.zeros(2, 3, 66, 200)
    save_file(model.state_dict(), folder / "weights.safetensors")
    torch.jit.trace(model, example).save(folder / "pilotnet.pt")
    axes = {"x": {0: "batch"}}
    torch.onnx.export(
        model, example, folder / "pilotnet.onnx", dynamo=False, input_names=["x"], dynamic_axes=axes
    )
    return folder


def main() -> None:
    options = arguments(__doc__)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        models = options.data / "driving/pilotnet-sim" if options.data else write_untrained(scratch)
        frames = (
            options.data / "driving/udacity-sim" if options.data else ROOT / "resources/examples/steering"
        )
        study = [
            options.build / "bin/latentlens",
            "steering",
            "--json",
            "--device",
            "cpu",
            "--threads",
            THREADS,
        ]
        study += ["--data", frames, *PREPROCESSING, "--swap-red-blue", "--threshold", THRESHOLD]
        study += ["--rows", scratch / "rows.csv"]
        ours = {file: run(*study, "--model", models / file) for file in ("pilotnet.onnx", "pilotnet.pt")}
        inputs = [models / "weights.safetensors", frames, scratch / "rows.csv", THRESHOLD]
        peer = fastest([run(*PEER, *inputs, workers) for workers in (0, 2)])

    result = ours["pilotnet.pt"].result
    print(f"{result['rows']:,} changed frames through PilotNet, {THREADS} threads, whole processes")
    print(f"Python: {peer.seconds:.1f} s (better of 0 and 2 workers)")
    for file, finished in ours.items():
        speed = peer.seconds / finished.seconds
        print(f"{file}: {finished.seconds:.1f} s, {speed:.1f} times as fast; target 3: {verdict(speed >= 3)}")
    print(f"baseline: ours {result['baseline']['covered']} neurons, Python {peer.result['covered']}")
    print(
        f"INC is the same in {peer.result['same_inc']:.2%} of the rows, "
        f"and the angles differ by {peer.result['largest_difference']:.1e} at most"
    )
    for our, their in list(zip(result["sizes"], peer.result["sizes"], strict=True))[:-1]:
        pairs = {
            "F of INC": (our["anova"]["inc"]["f"], their["inc_f"]),
            "F of deviation": (our["anova"]["deviation"]["f"], their["deviation_f"]),
            "slope": (our["regression"]["slope"]["value"], their["slope"]),
            "F of interactions": (our["interactions"]["f"], their["interaction_f"]),
        }
        texts = (
            f"{title} {mine or float('nan'):.5g} / {other:.5g}" for title, (mine, other) in pairs.items()
        )
        print(f"size {our['size']}, ours / statsmodels: " + ", ".join(texts))


if __name__ == "__main__":
    main()
