#!/usr/bin/env python3
"""Runs clang-tidy on the files that changed since their last clean result.

Usage, from the root after a build: tidy.py CLANG_TIDY CACHE_FOLDER FILE...
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

ROOT = Path.cwd()
INCLUDE = re.compile(r'^\s*#\s*include "([^"]+)"', re.MULTILINE)
# GCC's own options mean nothing to clang.
GCC_ONLY = re.compile(r" -mno-direct-extern-access| -Werror\b")


@cache
def direct_includes(file: Path) -> list[Path]:
    paths = (ROOT / name for name in INCLUDE.findall(file.read_text()))
    return [path for path in paths if path.is_file()]


def with_includes(file: Path) -> list[Path]:
    found = [file]
    for path in found:
        found.extend(included for included in direct_includes(path) if included not in found)
    return found


def compile_flags() -> dict[Path, list[str]]:
    flags = {}
    for entry in json.loads((ROOT / "build/compile_commands.json").read_text()):
        words = shlex.split(GCC_ONLY.sub("", entry["command"]))
        flags[Path(entry["file"]).resolve()] = words[1 : words.index("-o")]
    return flags


def toolchain_flags() -> list[str]:
    """Points clang at the libraries that the build uses."""

    def ask(option: str) -> str:
        return subprocess.check_output([os.environ["CXX"], option], text=True).strip()

    return [
        f"--sysroot={ask('-print-sysroot')}",
        f"--gcc-install-dir={Path(ask('-print-libgcc-file-name')).parent}",
        f"-isystem{os.environ['CONDA_PREFIX']}/include",
    ]


def clean_mark(clang_tidy: str, results: Path, file: Path, flags: list[str]) -> Path:
    key = hashlib.sha256(" ".join([clang_tidy, *flags]).replace(str(ROOT), "").encode())
    for path in [ROOT / ".clang-tidy", *with_includes(file)]:
        key.update(path.read_bytes())
    return results / key.hexdigest()


def check(clang_tidy: str, unit: Path, flags: list[str], clean: Path) -> bool:
    ours = f"--header-filter=^{re.escape(str(ROOT))}/(app|core|packaging|plugins|tests|widgets)/"
    command = [
        clang_tidy,
        "--quiet",
        f"--config-file={ROOT / '.clang-tidy'}",
        ours,
        str(unit),
        "--",
        *flags,
        "-w",
    ]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode == 0:
        clean.touch()
    else:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def main(clang_tidy: str, cache_folder: str, *names: str) -> int:
    results = Path(cache_folder)
    results.mkdir(parents=True, exist_ok=True)
    flags, toolchain = compile_flags(), toolchain_flags()
    # The build compiles a folder as one unit that includes its files, and so does this.
    unit_of = {
        file: unit for unit in flags for file in (unit, *direct_includes(unit)) if file.suffix == ".cpp"
    }
    files = [ROOT / name for name in names]
    unbuilt = [file for file in files if file not in unit_of]
    for file in unbuilt:
        print(f"{file}: no target builds this file, so it cannot be checked")
    sizes = Counter(unit_of[file] for file in files if file in unit_of)
    marks = {
        unit: clean_mark(clang_tidy, results, unit, flags[unit] + toolchain)
        for unit, _ in sizes.most_common()
    }
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        jobs = [
            pool.submit(check, clang_tidy, unit, flags[unit] + toolchain, mark)
            for unit, mark in marks.items()
            if not mark.exists()
        ]
    return 0 if all(job.result() for job in jobs) and not unbuilt else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
