"""Writes images, and what Pillow and torchvision make of them.

Usage: make_images.py FOLDER

Each expected image is a float32 .npy file of height x (width * channels), in 0..255.
"""

import io
import shutil
import struct
import sys
import zlib
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from torchvision import transforms

RANDOM = np.random.default_rng(1)
# In the order of Preprocessing::Interpolation.
FILTERS = [Image.Resampling[name] for name in ("NEAREST", "BILINEAR", "BICUBIC", "LANCZOS", "BOX")]


def noise(width: int, height: int, channels: int = 3) -> Image.Image:
    return Image.fromarray(RANDOM.integers(0, 256, (height, width, channels), dtype=np.uint8))


def save_expected(file: Path, image: Image.Image | np.ndarray) -> None:
    pixels = np.asarray(image, dtype=np.float32)
    np.save(file, pixels.reshape(len(pixels), -1))


def png_chunk(kind: bytes, content: bytes) -> bytes:
    return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))


def png(width: int, height: int, colour_type: int, rows: bytes, extra: bytes = b"") -> bytes:
    """With 16 bits a channel, which Pillow cannot write in colour."""
    header = png_chunk(b"IHDR", struct.pack(">2I5B", width, height, 16, colour_type, 0, 0, 0))
    return (
        b"\x89PNG\r\n\x1a\n"
        + header
        + extra
        + png_chunk(b"IDAT", zlib.compress(rows))
        + png_chunk(b"IEND", b"")
    )


def write_formats(folder: Path) -> None:
    rgba = noise(37, 23, 4)
    modes = {
        "jpg": "RGB L CMYK",
        "png": "RGB RGBA L LA P 1",
        "bmp": "RGB RGBA L P 1",
        "ppm": "RGB L 1",
        "tif": "RGB RGBA L LA P 1 CMYK",
        "webp": "RGB RGBA",
        "gif": "P L",
    }
    sources = {mode: rgba.convert(mode) for mode in ("RGB", "RGBA", "L", "LA", "1")}
    sources["P"] = sources["RGB"].quantize(200)
    sources["CMYK"] = Image.frombytes("CMYK", rgba.size, rgba.tobytes())
    for extension, names in modes.items():
        for mode in names.split():
            sources[mode].save(folder / f"{mode}.{extension}")
    sources["RGB"].save(folder / "progressive.jpg", progressive=True, subsampling=1)
    sources["RGB"].save(folder / "lzw.tif", compression="tiff_lzw", strip_size=500)
    sources["RGB"].convert("YCbCr").save(folder / "jpeg.tif", compression="jpeg")
    sources["RGBA"].save(folder / "lossless.webp", lossless=True, exact=True)
    for extension in ("png", "gif"):
        sources["P"].save(folder / f"transparent.{extension}", transparency=3)
    for extension in ("webp", "gif", "tif", "png"):
        sources["RGB"].save(folder / f"frames.{extension}", save_all=True, append_images=[noise(37, 23)])
    (folder / "text.pgm").write_bytes(b"P2\n# a note\n3 2\n15\n0 1 7\n8 14 15\n")
    (folder / "dim.ppm").write_bytes(b"P6 2 1 100\n" + bytes([0, 10, 50, 51, 99, 100]))
    jpeg = (folder / "RGB.jpg").read_bytes()
    (folder / "padded.jpg").write_bytes(jpeg[:-2] + b"\x11" * 20 + jpeg[-2:] + b"trailer")
    for file in list(folder.iterdir()):
        save_expected(folder / f"{file.name}.npy", Image.open(file).convert("RGBA").convert("RGB"))

    deep = RANDOM.integers(0, 65536, (5, 7, 4), dtype=np.uint16)
    for extension in ("png", "tif", "pgm"):
        Image.fromarray(deep[..., 0]).save(folder / f"deep.{extension}")
        save_expected(folder / f"deep.{extension}.npy", deep[..., [0, 0, 0]] / 257)
    Image.fromarray((deep[..., 0] / 65535).astype(np.float32)).save(folder / "real.tif")
    save_expected(folder / "real.tif.npy", deep[..., [0, 0, 0]] / 257)
    # The profile is broken, which libpng would warn of on standard error.
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in deep)
    (folder / "deep-alpha.png").write_bytes(png(7, 5, 6, rows, png_chunk(b"iCCP", b"x\0\0junk")))
    save_expected(folder / "deep-alpha.png.npy", deep[..., :3] / 257)


def write_huge(folder: Path) -> None:
    """Small files whose headers claim billions of pixels."""

    def patched(format_name: str, after: bytes, skip: int, size: bytes) -> bytes:
        buffer = io.BytesIO()
        noise(8, 8).save(buffer, format_name, lossless=True)
        content = buffer.getvalue()
        at = content.index(after) + len(after) + skip
        return content[:at] + size + content[at + len(size) :]

    files = {
        "png": png(60000, 60000, 2, b""),
        "ppm": b"P6 60000 60000 255\n",
        "jpg": patched("JPEG", b"\xff\xc0", 3, struct.pack(">2H", 60000, 60000)),
        "bmp": patched("BMP", b"BM", 16, struct.pack("<2i", 60000, -60000)),
        "gif": patched("GIF", b"GIF87a", 0, struct.pack("<2H", 60000, 60000)),
        "webp": patched("WEBP", b"VP8L", 5, struct.pack("<I", 0x0FFFFFFF)),
        "tif": patched("TIFF", struct.pack("<2HI", 256, 4, 1), 0, struct.pack("<I", 2**27)),
    }
    for extension, content in files.items():
        (folder / f"huge.{extension}").write_bytes(content)


def write_orientations(folder: Path) -> None:
    image = noise(12, 7)
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif[0x0112] = orientation
        exif.endian = "<>"[orientation % 2]
        for extension in ("jpg", "png", "webp"):
            image.save(folder / f"{orientation}.{extension}", exif=exif, lossless=True)
        save_expected(
            folder / f"{orientation}.npy", ImageOps.exif_transpose(Image.open(folder / f"{orientation}.png"))
        )
        packet = f'<x tiff:Orientation="{orientation}"/>'.encode()
        for name, picture, options in (
            ("plain", image, {"exif": exif}),
            ("packed", image, {"exif": exif, "compression": "tiff_lzw"}),
            ("palette", image.quantize(), {"exif": exif}),
            ("xmp", image, {"tiffinfo": {700: packet}}),
        ):
            file = folder / f"{orientation}.{name}.tif"
            picture.save(file, **options)
            # From an open file, as torchvision's loader reads it.
            with file.open("rb") as opened:
                save_expected(folder / f"{file.name}.npy", Image.open(opened).convert("RGB"))
    save_expected(folder / "stored.npy", image)


def write_resizes(folder: Path) -> None:
    """cases.npy lists, for each case: source, filter, shorter side, channels, height, width."""
    sizes = [(500, 375), (333, 500), (28, 28), (31, 90), (3, 400), (1, 1), (64, 5)]
    targets = [(0, 3, 32, 32), (0, 1, 28, 45), (40, 3, 35, 35), (41, 1, 32, 34), (20, 3, 23, 25)]
    cases = []
    for source, size in enumerate(sizes):
        image = noise(*size)
        image.save(folder / f"source-{source}.ppm")
        for number, resample in enumerate(FILTERS):
            for side, channels, height, width in targets + [(256, 3, 224, 224)] * (source < 2):
                fitted = image if channels == 3 else transforms.Grayscale()(image)
                if side:
                    fitted = transforms.CenterCrop((height, width))(transforms.Resize(side, resample)(fitted))
                else:
                    fitted = fitted.resize((width, height), resample)
                save_expected(folder / f"{len(cases)}.npy", fitted)
                cases.append((source, number, side, channels, height, width))
    np.save(folder / "cases.npy", np.array(cases, dtype=np.float32))
    normalise = transforms.Normalize((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))
    np.save(
        folder / "normalised.npy",
        normalise(transforms.ToTensor()(Image.open(folder / "source-3.ppm"))).flatten(),
    )


def main(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    for write in (write_formats, write_huge, write_orientations, write_resizes):
        part = folder / write.__name__.removeprefix("write_")
        part.mkdir(parents=True)
        write(part)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
