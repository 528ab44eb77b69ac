"""Writes well-formed inputs for the data fuzzers to start from, one subfolder a target.

Usage: data_seeds.py FOLDER
"""

import gzip
import io
import struct
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import scipy.io
from PIL import Image

PIXELS = np.random.default_rng(0).integers(0, 256, (2, 9, 10, 3), dtype=np.uint8)


def written(write: Callable[..., object], *arguments: object, **options: object) -> bytes:
    buffer = io.BytesIO()
    write(buffer, *arguments, **options)
    return buffer.getvalue()


def arrays() -> Iterator[bytes]:
    small = PIXELS[:, :2, :5]
    idx = b"\0\0\x08\x03" + struct.pack(">3I", 2, 2, 5) + small[..., 0].tobytes()
    yield from (
        idx,
        gzip.compress(idx),
        gzip.compress(bytes([3] + [200] * 3072) * 2),
        bytes([19, 99] + [7] * 3072),
    )
    for array in (
        small,
        np.asfortranarray(small),
        (small / 255).astype(">f2"),
        small.astype("<u2") * 257,
        np.eye(3),
    ):
        yield written(np.save, array)
    for save in (np.savez, np.savez_compressed):
        yield written(save, latents=np.eye(2), labels=["a", "b"], predictions=[0, 1], class_names=["a", "b"])
        yield written(save, x_train=small, y_train=np.eye(2), x_test=small, y_test=[0, 1])
    for packed in (False, True):
        yield written(
            scipy.io.savemat, {"X": small.transpose(1, 2, 3, 0), "y": [[10], [1]]}, do_compression=packed
        )


def images() -> Iterator[bytes]:
    image = Image.fromarray(PIXELS[0])
    exif = Image.Exif()
    exif[0x0112] = 6
    modes = {
        "JPEG": "RGB L CMYK",
        "PNG": "RGBA P I;16 1",
        "TIFF": "RGBA CMYK P I;16 1",
        "BMP": "RGB P",
        "PPM": "RGB L 1",
        "WEBP": "RGB",
        "GIF": "P",
    }
    for format_name, names in modes.items():
        for mode in names.split():
            yield written(
                (image.convert("L") if mode == "I;16" else image).convert(mode).save, format_name, exif=exif
            )
    yield from (b"P2 # note\n2 1 15\n0 15\n", b"P1 2 2 0110", b"P6 1 1 1023 \0\1\0\2\0\3")


def encoded(*texts: str) -> Iterator[bytes]:
    for text in texts:
        yield from (text.encode(), text.replace("\n", "\r\n").encode("utf-16"))


def main(folder: Path) -> None:
    seeds = {
        "Array": arrays(),
        "Image": images(),
        "Table": encoded(
            'sep=;\nTitle\n\nFilename;Width;ClassId\n"a.pgm";1;3,0\nimages\\b;1;4\n',
            "id,label,split\n7,cat,train\nb,dog,test\n",
            "image,cat,dog\nC:\\x\\b.pgm,1,0\n",
            ",0,1,label,prediction\n0,0.5,1e-3,a,a\n1,NA,2,b,a\n2,1,2,b,b\n",
            "# x y\n0.5 1.5 1\n2.5 nan 0\n",
            'label,embedding\na,"[0.5, 1]"\nb,"tensor([1., 2e3])"\n',
            '{"file": "a.pgm", "label": ["cat"], "x": NaN}\n{"file": "http://h/%62.pgm", "label": "dog"}\n',
            '{"images": [{"id": 1, "file_name": "a.pgm"}], "categories": [{"id": 2, "name": "cat"}], '
            '"annotations": [{"image_id": 1, "category_id": 2}]}',
            '{"train": {"a.pgm": 1}, "test": {"columns": ["file", "label"], "data": [["b", 0]]}}',
            '<annotations><image name="a.pgm"><tag label="cat"/></image></annotations>',
        ),
        "Labels": [
            *encoded("a\nb\na\n", "name\tlabel\tpred\nx\t1\t1\ny\t0\t1\nz\t1\t0\n"),
            written(np.save, np.eye(3)),
        ],
        "ClassNames": encoded(
            "cat\ndog\n",
            "ClassId,Name\n0,a\n1,b\n",
            "0: a\n1: b\n",
            '{"id2label": {"0": "a"}}',
            '["a", ["b"], 3]',
        ),
    }
    for target, inputs in seeds.items():
        (folder / target).mkdir(parents=True, exist_ok=True)
        for number, content in enumerate(inputs):
            (folder / target / f"seed-{number}").write_bytes(content)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
