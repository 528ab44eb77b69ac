"""Times the adequacy scores beside PyTorch and dnn-tip, and compares their values.

The gap to PyTorch is its own: in single precision it picks the wrong one of two near neighbours now and then.
"""

import contextlib
import gc
import io
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from dnn_tip import neuron_coverage, surprise
from metrics_support import THREADS, Set, Timed, ours, parser, real_logits, timed


def nearest(queries: torch.Tensor, references: torch.Tensor, block: int) -> torch.Tensor:
    lengths = references.square().sum(1)
    return torch.cat(
        [torch.addmm(lengths, some, references.T, alpha=-2).min(1).indices for some in queries.split(block)]
    )


def dsa_by_products(train: Set, test: Set, block: int) -> np.ndarray:
    references, queries = torch.from_numpy(train.vectors), torch.from_numpy(test.vectors)
    result = torch.empty(len(queries))
    for label in np.unique(test.predictions):
        rows, inside = (
            torch.from_numpy(test.predictions == label),
            torch.from_numpy(train.predictions == label),
        )
        own, others = references[inside], references[~inside]
        anchors = own[nearest(queries[rows], own, block)]
        rivals = others[nearest(anchors, others, block)]
        result[rows] = (queries[rows] - anchors).norm(dim=1) / (anchors - rivals).norm(dim=1)
    return result.numpy()


def quietly(work: Callable[[], np.ndarray]) -> Timed:
    # dnn-tip collects garbage in its inner loop, and should not pay for PyTorch's objects.
    gc.freeze()
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        return timed(work)


def dnn_tip_by_class(kind: type[surprise.SA], train: Set, test: Set) -> np.ndarray:
    scorer = surprise.MultiModalSA.build_by_class(
        train.vectors.astype(float), train.predictions, lambda rows, _: kind(rows)
    )
    return scorer(test.vectors.astype(float), test.predictions, num_threads=THREADS)


def dnn_tip_coverage(train: Set, test: Set) -> np.ndarray:
    lows, highs = [train.vectors.min(0).astype(float)], [train.vectors.max(0).astype(float)]
    zeros = [np.zeros_like(lows[0])]
    criteria = [
        neuron_coverage.NAC(0.75),
        neuron_coverage.KMNC(lows, highs, 1500),
        neuron_coverage.NBC(lows, highs, zeros, 0),
        neuron_coverage.SNAC(highs, zeros, 0),
        neuron_coverage.TKNC(2),
    ]
    return np.array([criterion([test.vectors])[1].any(0).mean() for criterion in criteria])


def show(work: str, own: Timed, peer_name: str, peer: Timed, goal: str = "") -> None:
    # dnn-tip's LSA is infinite where its density underflows.
    finite = np.isfinite(peer.values)
    theirs, mine = peer.values[finite], own.values[: len(finite)][finite]
    gap = np.max(np.abs(mine - theirs) / np.maximum(np.abs(theirs), 1))
    print(
        f"{work:<22}{own.seconds:>8.3f} s  {peer_name:<34}{peer.seconds:>8.3f} s"
        f"{peer.seconds / own.seconds:>8.1f}x{goal:>6}{gap:>13.0e}",
        flush=True,
    )


def show_products(work: str, own: Timed, train: Set, test: Set, blocks: list[int], goal: str) -> None:
    runs = {block: timed(lambda block=block: dsa_by_products(train, test, block), 2) for block in blocks}
    best = min(runs, key=lambda block: runs[block].seconds)
    show(work, own, f"PyTorch, best block ({best} rows)", runs[best], goal)


def compare_on_logits(build: Path, train: Set, test: Set) -> None:
    own = ours(build, train, test, 5, "dsa", "lsa", "mdsa", "coverage")
    show_products("DSA", own["dsa"], train, test, [32, 64, 128, 256, 1024], "3x")
    scorer = surprise.DSA(train.vectors, train.predictions)
    show("DSA", own["dsa"], "dnn-tip", quietly(lambda: scorer(test.vectors, test.predictions)), "500x")
    show("LSA", own["lsa"], "dnn-tip", quietly(lambda: dnn_tip_by_class(surprise.LSA, train, test)))
    show("MDSA", own["mdsa"], "dnn-tip", quietly(lambda: dnn_tip_by_class(surprise.MDSA, train, test)))
    show("Five neuron criteria", own["coverage"], "dnn-tip", quietly(lambda: dnn_tip_coverage(train, test)))


def compare_on_pixels(build: Path, train: Set, test: Set) -> None:
    """The 512 pixels that vary most: real data with no few axes that would make it easy."""
    kept = np.argsort(train.images.reshape(-1, 784).var(0))[-512:]
    train, test = (
        Set(
            np.ascontiguousarray(rows.images.reshape(-1, 784)[:, kept] / 255, np.float32),
            rows.labels,
            rows.predictions,
        )
        for rows in (train, test)
    )
    show_products(
        "DSA, 512 dimensions", ours(build, train, test, 2, "dsa")["dsa"], train, test, [128, 1024], "1x"
    )


def blobs(rows: int, dimensions: int, classes: int, seed: int) -> Set:
    """Normal clusters, with one label in a hundred wrong."""
    centres = 3 * np.random.default_rng(0).standard_normal((classes, dimensions), np.float32)
    random = np.random.default_rng(seed)
    predictions = random.integers(classes, size=rows)
    labels = np.where(random.random(rows) < 0.01, random.integers(classes, size=rows), predictions)
    return Set(
        centres[predictions] + random.standard_normal((rows, dimensions), np.float32), labels, predictions
    )


def show_alone(build: Path, title: str, train: Set, test: Set, *tasks: str) -> None:
    times = ", ".join(
        f"{task} {run.seconds:.3f} s" for task, run in ours(build, train, test, 1, *tasks).items()
    )
    print(f"{title}: {times}", flush=True)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--parts", default="logits,pixels,scale", help="which of the three parts to run")
    arguments = options.parse_args()
    build, parts = arguments.build, arguments.parts.split(",")
    torch.set_num_threads(THREADS)
    train, test = real_logits(arguments.data)
    print(f"{'':<22}{'Ours':>10}  {'Peer':<34}{'':>10}{'Speed':>9}{'Goal':>6}{'Largest gap':>13}")
    if "logits" in parts:
        compare_on_logits(build, train, test)
    if "pixels" in parts:
        compare_on_pixels(build, train, test)
    if "scale" in parts:
        usual = "lscd", "pca", "lda"
        show_alone(build, "These logits", train, test, *usual)
        for rows, tested, dimensions, classes in (10**6, 10**6, 10, 10), (50_000, 10_000, 2048, 1000):
            title = f"Clusters, {tested:,} against {rows:,}, {dimensions:,} dimensions, {classes:,} classes"
            show_alone(
                build,
                title,
                blobs(rows, dimensions, classes, 1),
                blobs(tested, dimensions, classes, 2),
                *usual,
            )


if __name__ == "__main__":
    main()
