"""Copies all that an installation loads from its conda environment into it, so that it can be moved.

Usage: libraries.py ENVIRONMENT INSTALLATION
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from licences import write_licences

# Loaded by name at run time, where ldd cannot see it.
LOADED_LATER = (
    "lib/qt6/plugins/platforms/libqxcb.so",
    "lib/qt6/plugins/xcbglintegrations/*.so",
    "lib/qt6/plugins/platforminputcontexts/libcompose*.so",
    "lib/qt6/plugins/platformthemes/*.so",
    "lib/qt6/plugins/iconengines/*.so",
    "lib/qt6/plugins/imageformats/libqjpeg.so",
    "lib/qt6/plugins/imageformats/libqsvg.so",
    "lib/libonnxruntime_providers_shared.so",
    *(
        f"lib/libmkl_{part}.so.*"
        for part in ("core", "intel_lp64", "intel_thread", "gnu_thread", "sequential")
    ),
    *(f"lib/libmkl_{kind}{cpu}.so.*" for kind in ("", "vml_") for cpu in ("def", "mc3", "avx2", "avx512")),
    "lib/libmkl_vml_cmpt.so.*",
    "lib/libiomp5.so",
)
FONT = "fonts/DejaVuSans.ttf"


def needed(programs: list[Path], environment: Path) -> set[Path]:
    """Under the names by which they are asked for."""
    listed = subprocess.run(["ldd", *programs], check=True, capture_output=True, text=True).stdout
    found = {Path(os.path.normpath(name)) for name in re.findall(r"(?:=> |\t)(/.*) \(0x", listed)}
    return {file for file in found if file.is_relative_to(environment)}


def copy(file: Path, environment: Path, installation: Path) -> None:
    """A link stays a link, or a library with two names would be loaded twice."""
    real = file.resolve()
    target, link = (installation / path.relative_to(environment) for path in (real, file))
    target.parent.mkdir(parents=True, exist_ok=True)
    if not target.exists():
        shutil.copy(real, target)
    if link != target:
        link.symlink_to(os.path.relpath(target, link.parent))


def patch(file: Path, *words: str) -> str:
    return subprocess.check_output(["patchelf", *words, file], text=True)


def drop_whole_paths(file: Path) -> None:
    """A library with no name of its own, such as SQLite's, is linked by its path."""
    for name in patch(file, "--print-needed").splitlines():
        if name.startswith("/"):
            patch(file, "--replace-needed", name, Path(name).name)


def add_launcher(installation: Path) -> None:
    programs, here = installation / "bin", Path(__file__).parent
    (programs / "latentlens-gui").rename(programs / "latentlens-gui.bin")
    shutil.copy(here / "launcher.sh", programs / "latentlens-gui")
    shutil.copy(here / "fonts.conf", installation / "fonts")
    (programs / "qt.conf").write_text("[Paths]\nPrefix = ..\nPlugins = lib/qt6/plugins\n")


def main(environment: Path, installation: Path) -> None:
    ours = [*installation.glob("bin/*"), *installation.glob("lib/**/*.so")]
    later = [file for pattern in LOADED_LATER for file in environment.glob(pattern)]
    files = {*later, *needed(ours + later, environment), environment / FONT}
    # ldd lists a library once, though it may be asked for under several names.
    real = {file.resolve() for file in files}
    files |= {link for link in environment.glob("lib/*.so.*") if link.resolve() in real}
    for file in files:
        copy(file, environment, installation)
    for file in ours:
        patch(file, "--force-rpath", "--set-rpath", "$ORIGIN:$ORIGIN/../lib:$ORIGIN/..")
    for file in {*ours, *(link.resolve() for link in installation.glob("lib/**/*.so*"))}:
        drop_whole_paths(file)
    add_launcher(installation)
    write_licences(
        environment, installation, {str(file.resolve().relative_to(environment)) for file in files}
    )


if __name__ == "__main__":
    main(*(Path(folder).resolve() for folder in sys.argv[1:3]))
