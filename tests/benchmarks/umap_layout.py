"""Times UMAP to three dimensions beside umap-learn, and compares how far each picture can be trusted."""

import numpy as np
from metrics_support import THREADS, Set, Timed, ours, parser, real_logits, timed
from sklearn.manifold import trustworthiness

JUDGED_ROWS = 5000
# umap-learn compiles other code for sets of more than 4,096 rows, so its warm-up must be larger.
WARM_UP_ROWS = 4200


def umap_learn(vectors: np.ndarray) -> Timed:
    import umap  # Takes many seconds, which --alone spares.

    # It has no seed, since a seed would keep it to one thread.
    umap.UMAP(n_components=3, n_jobs=THREADS, n_epochs=20).fit_transform(vectors[:WARM_UP_ROWS])
    return timed(lambda: umap.UMAP(n_components=3, n_jobs=THREADS).fit_transform(vectors))


def show(name: str, vectors: np.ndarray, run: Timed) -> float:
    judged = np.random.default_rng(0).permutation(len(vectors))[:JUDGED_ROWS]
    trust = trustworthiness(vectors[judged], run.values.reshape(-1, 3)[judged], n_neighbors=15)
    print(f"{name:<18}{run.seconds:>8.2f} s   trustworthiness {trust:.4f}", flush=True)
    return float(trust)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--rows", type=int, help="lay out only this many rows")
    options.add_argument("--alone", action="store_true", help="leave out umap-learn")
    arguments = options.parse_args()
    train, test = real_logits(arguments.data)
    vectors = np.concatenate([train.vectors, test.vectors])[: arguments.rows]
    labels = np.concatenate([train.labels, test.labels])[: arguments.rows]
    print(f"UMAP of {len(vectors):,} rows; trustworthiness with 15 neighbours, on up to {JUDGED_ROWS:,}")
    own = ours(arguments.build, Set(vectors, labels, labels), test, 1, "umap")["umap"]
    trust = show("Ours", vectors, own)
    if not arguments.alone:
        peer = umap_learn(vectors)
        gap = trust - show("umap-learn, warm", vectors, peer)
        speed = peer.seconds / own.seconds
        print(f"{speed:.1f}x as fast (goal 2x), trustworthiness {gap:+.4f} (goal within 0.01)")


if __name__ == "__main__":
    main()
