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
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

ROOT = Path.cwd()
INCLUDE = re.compile(r'^\s*#\s*include "([^"]+)"', re.MULTILINE)
# GCC's precompiled headers and its own options mean nothing to clang.
GCC_ONLY = re.compile(r" -Winvalid-pch| -include \S*cmake_pch\S*| -mno-direct-extern-access| -Werror\b")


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


def check(clang_tidy: str, results: Path, file: Path, flags: list[str]) -> bool:
    key = hashlib.sha256(" ".join([clang_tidy, *flags]).replace(str(ROOT), "").encode())
    for path in [ROOT / ".clang-tidy", *with_includes(file)]:
        key.update(path.read_bytes())
    clean = results / key.hexdigest()
    if clean.exists():
        return True
    headers = f"--header-filter=^{re.escape(str(ROOT))}/(app|core|plugins|tests|widgets)/"
    command = [clang_tidy, "--quiet", headers, str(file), "--", *flags, "-w"]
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
    files = [ROOT / name for name in names]
    unbuilt = [file for file in files if file not in flags]
    for file in unbuilt:
        print(f"{file}: no target builds this file, so it cannot be checked")
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        jobs = [pool.submit(check, clang_tidy, results, f, flags[f] + toolchain) for f in files if f in flags]
    return 0 if all(job.result() for job in jobs) and not unbuilt else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
