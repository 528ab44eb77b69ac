"""Writes one small set of images, and one of vectors, in each way that NumPy and SciPy users save them.

Usage: make_arrays.py FOLDER

Pixel (y, x, c) of image n is (37 n + 11 y + 5 x + 83 c) mod 256, and the labels are 2, 0, 1, 2, 0.
"""

import gzip
import shutil
import struct
import sys
from pathlib import Path

import numpy as np
import scipy.io

LABELS = np.array([2, 0, 1, 2, 0])
VECTORS = np.arange(15).reshape(5, 3) * 2


def images(height: int = 6, width: int = 7) -> np.ndarray:
    return np.fromfunction(
        lambda n, y, x, c: (37 * n + 11 * y + 5 * x + 83 * c) % 256, (5, height, width, 3)
    ).astype(np.uint8)


def idx(array: np.ndarray, code: int = 8) -> bytes:
    return bytes([0, 0, code, array.ndim]) + struct.pack(f">{array.ndim}I", *array.shape) + array.tobytes()


def write_images(folder: Path) -> None:
    rgb = images()
    forms = {
        "nhwc": rgb,
        "nchw": np.ascontiguousarray(rgb.transpose(0, 3, 1, 2)),
        "grey": rgb[..., 0],
        "grey-last": rgb[..., :1],
        "grey-first": rgb[:, None, ..., 0],
        "alpha": np.concatenate([rgb, rgb[..., :1]], axis=3),
        "fortran": np.asfortranarray(rgb),
        "fortran-nchw-big-endian": np.asfortranarray(rgb.transpose(0, 3, 1, 2)).astype(">i4"),
        "int64": rgb.astype(np.int64),
        "uint16": rgb.astype(np.uint16) * 257,
        "unit": rgb / 255,
        "unit-half": (rgb / 255).astype(np.float16),
        "float-255": rgb.astype(">f4"),
    }
    for name, array in forms.items():
        np.savez(folder / f"{name}.npz", images=array, labels=LABELS)
    np.savez_compressed(folder / "compressed-one-hot.npz", x=rgb, y=np.eye(3)[LABELS])
    np.savez(folder / "positional.npz", rgb, LABELS[:, None].astype(np.float32))
    np.savez(folder / "text-labels.npz", pictures=rgb, targets=LABELS.astype("S"))
    for packed in (False, True):
        scipy.io.savemat(
            folder / f"matlab-{packed}.mat",
            {"X": rgb.transpose(1, 2, 3, 0), "y": LABELS},
            do_compression=packed,
        )
    records = np.concatenate(
        [LABELS[:, None], images(32, 32).transpose(0, 3, 1, 2).reshape(5, -1)], axis=1
    ).astype(np.uint8)
    (folder / "cifar10.bin").write_bytes(records.tobytes())
    (folder / "cifar10-gzip.wrong").write_bytes(
        gzip.compress(records[:2].tobytes()) + gzip.compress(records[2:].tobytes())
    )
    (folder / "cifar100.bin").write_bytes(np.insert(records, 0, 17, axis=1).tobytes())


def write_pairs(folder: Path) -> None:
    """Each subfolder holds a file of images and one of labels."""
    grey = images()[..., 0]
    labels = idx(LABELS.astype(np.uint8))
    pairs = {
        "train-images-idx3-ubyte": ("train-labels-idx1-ubyte", idx(grey), labels),
        "t10k-images-idx3-ubyte.gz": ("t10k-labels.idx1-ubyte", gzip.compress(idx(grey)), labels),
        "emnist-digits-test-images.idx3-ubyte": (
            "emnist-digits-test-labels-idx1-ubyte.gz",
            idx(grey.astype(">f4"), 13),
            gzip.compress(labels),
        ),
    }
    for number, (name, (labels_name, content, labels_content)) in enumerate(pairs.items()):
        (folder / str(number)).mkdir()
        (folder / str(number) / name).write_bytes(content)
        (folder / str(number) / labels_name).write_bytes(labels_content)
    for name, labels_name in (
        ("X_train", "y_train.npy"),
        ("test", "test_labels.txt"),
        ("photos", "labels.npy"),
    ):
        (folder / name).mkdir()
        np.save(folder / name / name, grey)
        (np.save if labels_name.endswith("npy") else np.savetxt)(folder / name / labels_name, LABELS)


def write_vectors(folder: Path) -> None:
    predictions = np.array([2, 1, 1, 0, 0])
    for descr in ("u1", "i1", ">i2", "<u4", ">u8", "<f2", ">f4", "<f8", "g"):
        np.savez(
            folder / f"{np.dtype(descr).name}.npz",
            latents=VECTORS.astype(descr),
            labels=LABELS,
            predictions=predictions,
        )
    np.savez(folder / "fortran.npz", embeddings=np.asfortranarray(VECTORS), y_true=LABELS, y_pred=predictions)
    np.savez_compressed(
        folder / "pooled.npz",
        features=VECTORS[..., None, None],
        label=LABELS,
        preds=np.eye(3)[predictions] - 0.3,
    )


def write_other(folder: Path) -> None:
    rgb = images()
    holes = VECTORS.astype(np.float32)
    holes[1, 2], holes[3, 0] = np.nan, -np.inf
    spoilt = rgb / 255
    spoilt[1, 0, 0, 0] = np.nan
    names = np.array(["crème", "dog", "猫"])
    archives = {
        "holes": {"latents": holes, "labels": LABELS, "predictions": LABELS},
        "names": {
            "latents": VECTORS,
            "labels": names[LABELS].astype(">U8"),
            "predictions": LABELS,
            "class_names": names,
        },
        "mixed": {"latents": VECTORS, "labels": names[LABELS], "predictions": LABELS},
        "splits": {"x_train": rgb, "y_train": LABELS, "x_test": rgb[:2], "y_test": LABELS[:2]},
        "spoilt": {"images": spoilt, "labels": LABELS},
        "few-labels": {"images": rgb, "labels": LABELS[:4]},
        "normalised": {"images": rgb / 127.5 - 1},
        "sixteen": {"images": rgb / 16},
        "either-order": {"images": rgb[:, :3]},
        "soft": {"latents": VECTORS, "labels": np.full((5, 2), 0.5)},
        "fraction": {"latents": VECTORS, "labels": LABELS + 0.5},
        "objects": {"latents": VECTORS, "labels": LABELS.astype(object)},
        "complex": {"latents": VECTORS * 1j},
        "two-arrays": {"a": VECTORS, "b": VECTORS},
        "all-nan": {"latents": VECTORS * np.nan},
        "wide": {"latents": np.zeros((1, 65537), np.uint8)},
        "none": {"latents": VECTORS[:0]},
    }
    for name, arrays in archives.items():
        np.savez(folder / f"{name}.npz", **arrays)
    digits = {"X": images(32, 32).transpose(1, 2, 3, 0), "y": np.array([[10], [1], [9], [10], [2]], np.uint8)}
    scipy.io.savemat(folder / "svhn.mat", digits, do_compression=True)


def main(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    for write in (write_images, write_pairs, write_vectors, write_other):
        part = folder / write.__name__.removeprefix("write_")
        part.mkdir(parents=True)
        write(part)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
