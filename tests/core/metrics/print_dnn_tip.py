"""Prints dnn-tip.json: a small seeded case and dnn-tip's results for it. Run it with the peers' Python."""

import contextlib
import json
import sys

import numpy as np
from dnn_tip import apfd, neuron_coverage, surprise


def results(train: np.ndarray, test: np.ndarray) -> dict[str, object]:
    trained, predicted = np.arange(len(train)) % 3, np.arange(len(test)) % 3
    scores: dict[str, object] = {"dsa": surprise.DSA(train, trained)(test, predicted).tolist()}
    for name, kind in {"lsa": surprise.LSA, "mdsa": surprise.MDSA}.items():
        by_class = surprise.MultiModalSA.build_by_class(train, trained, lambda rows, _, kind=kind: kind(rows))
        scores[name] = by_class(test, predicted).tolist()
    scores["apfd"] = apfd.apfd_from_order(np.arange(len(test)) % 4 == 1, np.argsort(-np.array(scores["dsa"])))

    # As activations, the first two columns are one layer and the other four another.
    lows, highs, zeros = [train.min(0)], [train.max(0)], [np.zeros(6)]
    criteria = {
        "nc": neuron_coverage.NAC(0.75),
        "kmnc": neuron_coverage.KMNC(lows, highs, 20),
        "nbc": neuron_coverage.NBC(lows, highs, zeros, 0),
        "snac": neuron_coverage.SNAC(highs, zeros, 0),
        "tknc": neuron_coverage.TKNC(1),
    }
    for name, criterion in criteria.items():
        profiles = criterion(np.hsplit(test, [2]))[1].reshape(len(test), -1)
        covered = np.logical_or.accumulate(profiles).sum(1)
        scores[name] = {"covered": covered.tolist(), "total": profiles.shape[1]}
    return scores


def main() -> None:
    random = np.random.default_rng(7)
    centres, mixing = random.normal(size=(3, 6)), random.normal(size=(6, 6)) / 4 + np.eye(6)
    train, test = (
        (centres[np.arange(count) % 3] + spread * random.normal(size=(count, 6)) @ mixing).round(3)
        for count, spread in ((60, 1.0), (12, 1.8))
    )
    with contextlib.redirect_stdout(sys.stderr):
        case = {"train": train.ravel().tolist(), "test": test.ravel().tolist()} | results(train, test)
    print("{\n" + ",\n".join(f'"{key}": {json.dumps(value)}' for key, value in case.items()) + "\n}")


if __name__ == "__main__":
    main()
