"""Times analyze beside the usual DataLoader loop and the bare forward passes, and measures its memory."""

import gzip
import struct
import sys
import tempfile
from pathlib import Path

from processes import THREADS, arguments, fastest, lenet_inputs, run, verdict

PEER = [sys.executable, Path(__file__).with_name("usual_loop.py")]
REPEATS = 3


def repeat_idx(images: Path, folder: Path, times: int) -> Path:
    for source, header in ((images, 16), (Path(str(images).replace("images-idx3", "labels-idx1")), 8)):
        data = gzip.decompress(source.read_bytes())
        with gzip.open(folder / source.name, "wb", compresslevel=1) as file:
            file.write(
                data[:4] + struct.pack(">I", times * struct.unpack(">I", data[4:8])[0]) + data[8:header]
            )
            for _ in range(times):
                file.write(memoryview(data)[header:])
    return folder / images.name


def main() -> None:
    options = arguments(__doc__)
    model, mean, deviation, train, test = lenet_inputs(options.data)
    analyze = [options.build / "bin/latentlens", "analyze", "--json", "--device", "cpu", "--threads", THREADS]
    analyze += ["--model", model, "--mean", mean, "--std", deviation]

    runs, forwards = [], []
    for _ in range(REPEATS):
        runs.append(run(*analyze, "--train", train, "--test", test))
        count = sum(scores["count"] for scores in runs[0].result["sets"].values())
        forwards.append(
            run(options.build / "tests/bin/benchmark-forward", model, count, THREADS).result["seconds"]
        )
    ours, extract = fastest(runs), min(finished.result["seconds"]["extract"] for finished in runs)
    peer = fastest([run(*PEER, "digits", model, workers, mean, deviation, train, test) for workers in (0, 2)])
    bare = run(*PEER, "bare", model, count).result["seconds"]

    speed = peer.seconds / ours.seconds
    print(f"{count:,} images through {model.name}, {THREADS} threads")
    print(
        f"whole process: ours {ours.seconds:.2f} s, Python {peer.seconds:.2f} s (better of 0 and 2 workers)"
    )
    print(f"  {speed:.1f} times as fast; target 3: {verdict(speed >= 3)}")
    print(f"  test LSCD: ours {ours.result['sets']['test']['lscd']:.5f}, Python {peer.result['lscd']:.5f}")
    print(f"extraction, with decoding and storing: {extract:.2f} s")
    for name, seconds in (("PyTorch's", bare), ("our back end's", min(forwards))):
        print(
            f"  {extract / seconds:.2f} times {name} bare forward passes ({seconds:.2f} s); "
            f"target 1.15: {verdict(extract <= 1.15 * seconds)}"
        )

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        more = [repeat_idx(file, scratch, 10) for file in (train, test)]
        large = run(*analyze, "--train", more[0], "--test", more[1], "--project", scratch / "project")
        stored = sum(file.stat().st_size for file in (scratch / "project").rglob("*.npy")) * 0.9 / 1e6
    print(f"ten times as many: {large.seconds:.1f} s, {large.seconds / ours.seconds:.1f} times as long")
    growth = large.peak_megabytes - ours.peak_megabytes
    print(
        f"peak memory: {ours.peak_megabytes:.0f} MB, and {large.peak_megabytes:.0f} MB with ten times as many"
    )
    print(
        f"  it grows by {growth:.0f} MB; the stored rows by {stored:.0f} MB, "
        f"and the pixels by {9 * count * 784 / 1e6:.0f} MB"
    )


if __name__ == "__main__":
    main()
