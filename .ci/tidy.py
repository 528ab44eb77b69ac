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
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

ROOT = Path.cwd()
INCLUDE = re.compile(r'^\s*#\s*include "([^"]+)"', re.MULTILINE)
LIBRARY_INCLUDE = re.compile(r"^#include <([^>]+)>", re.MULTILINE)
# GCC's own options mean nothing to clang.
GCC_ONLY = re.compile(r" -Winvalid-pch| -mno-direct-extern-access| -Werror\b")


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


def library_headers(file: Path) -> set[str]:
    return {name for path in with_includes(file) for name in LIBRARY_INCLUDE.findall(path.read_text())}


def with_shared_header(clang_tidy: str, files: list[Path], flags: list[str], folder: Path) -> list[str]:
    """Parsing the libraries is most of the time, so files with the same flags share it."""
    uses = Counter(name for file in files for name in library_headers(file))
    # Highway's headers are included once for each instruction set.
    shared = sorted(name for name, count in uses.items() if count > 1 and not name.startswith("hwy/"))
    if "-include" in flags:
        # The build's own precompiled header is in GCC's format.
        at = flags.index("-include")
        shared = LIBRARY_INCLUDE.findall((ROOT / "build" / flags[at + 1]).read_text()) + shared
        flags = flags[:at] + flags[at + 2 :]
    source, output = folder / "shared.h", folder / "shared.pch"
    source.write_text("".join(f"#include <{name}>\n" for name in shared))
    if len(files) == 1:
        return [*flags, "-include", str(source)]
    options = ["--no-default-config", "-w", "-fpch-instantiate-templates", "-x", "c++-header"]
    subprocess.run([Path(clang_tidy).with_name("clang"), *flags, *options, source, "-o", output], check=True)
    return [*flags, "-include-pch", str(output)]


def check(clang_tidy: str, file: Path, flags: list[str], clean: Path) -> bool:
    headers = f"--header-filter=^{re.escape(str(ROOT))}/(app|core|plugins|tests|widgets)/"
    command = [clang_tidy, "--quiet", headers, str(file), "--", *flags, "-w"]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode == 0:
        clean.touch()
    else:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def check_together(clang_tidy: str, flags: list[str], marks: dict[Path, Path]) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        flags = with_shared_header(clang_tidy, list(marks), flags, Path(folder))
        verdicts = [check(clang_tidy, file, flags, clean) for file, clean in marks.items()]
    return all(verdicts)


def main(clang_tidy: str, cache_folder: str, *names: str) -> int:
    results = Path(cache_folder)
    results.mkdir(parents=True, exist_ok=True)
    flags, toolchain = compile_flags(), toolchain_flags()
    files = [ROOT / name for name in names]
    unbuilt = [file for file in files if file not in flags]
    for file in unbuilt:
        print(f"{file}: no target builds this file, so it cannot be checked")
    groups: dict[tuple[str, ...], dict[Path, Path]] = defaultdict(dict)
    for file in (file for file in files if file in flags):
        if not (mark := clean_mark(clang_tidy, results, file, flags[file] + toolchain)).exists():
            groups[(*flags[file], *toolchain)][file] = mark
    largest_first = sorted(groups, key=lambda group: -len(groups[group]))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        jobs = [
            pool.submit(check_together, clang_tidy, list(group), groups[group]) for group in largest_first
        ]
    return 0 if all(job.result() for job in jobs) and not unbuilt else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
