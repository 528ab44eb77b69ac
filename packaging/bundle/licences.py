"""Copies the licences of the libraries that a package holds, from the conda environment that built it.

Usage: licences.py ENVIRONMENT INSTALLATION
"""

import json
import shutil
import sys
from collections.abc import Collection
from pathlib import Path

# Their headers are compiled into our programs, so no file of theirs shows that they are there.
COMPILED_IN = {"cli11", "eigen", "indicators", "libboost-headers", "nlohmann_json", "tomlplusplus"}
HEADING = """# Third-party software

Each folder here holds a package's licence texts, where its makers ship any.
The packages are conda-forge's builds,
unchanged, and their recipes there name the sources.

| Package | Version | Licence |
|---|---|---|
| QCustomPlot, by Emanuel Eichhammer, with its header adapted to Qt 6 | 2.1 | GPL-3.0-or-later |
"""


def write_licences(environment: Path, installation: Path, bundled: Collection[str] = ()) -> None:
    """`bundled` are the files that were copied from the environment, relative to it."""
    folder, rows = installation / "share/doc/latentlens/third-party", []
    for file in sorted(environment.glob("conda-meta/*.json")):
        package = json.loads(file.read_text())
        name, unpacked = package["name"], Path(package["extracted_package_dir"])
        # MKL's licence comes as a package of its own.
        wanted = name in COMPILED_IN or (name == "onemkl-license" and any("mkl" in f for f in bundled))
        if not wanted and set(package["files"]).isdisjoint(bundled):
            continue
        if not unpacked.exists():
            sys.exit(
                f"The package cache has lost {name}'s licence. Delete {environment}, and run this again."
            )
        if (unpacked / "info/licenses").exists():
            shutil.copytree(unpacked / "info/licenses", folder / name)
        rows.append(f"| {name} | {package['version']} | {package['license']} |\n")
    (folder / "README.md").write_text(HEADING + "".join(rows))


if __name__ == "__main__":
    write_licences(Path(sys.argv[1]), Path(sys.argv[2]))
