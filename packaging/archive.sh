#!/usr/bin/env bash
# Builds LatentLens, and packs it with its libraries into an archive that runs wherever it is unpacked.
set -euo pipefail
# shellcheck source=packaging/lib/build.sh
source "$(dirname "$0")/lib/build.sh"

export LATENTLENS_VARIANT=cpu
tools=$(ensure_environment packaging packaging)/bin
build latentlens-product

name=latentlens-$(product_version "$root")-linux-x86_64
archive=$root/build/packages/$name.tar.zst
mkdir -p "${archive%/*}"
work=$(mktemp -d "${archive%/*}/archive.XXXXXX")
trap 'rm -rf "$work"' EXIT

say "Packing"
cmake --install "$root/build" --prefix "$work/$name" --strip >/dev/null
PATH=$tools:$PATH python -B "$root/packaging/bundle/libraries.py" "$CONDA_PREFIX" "$work/$name"
tar -C "$work" --owner=0 --group=0 --numeric-owner -c "$name" | "$tools/zstd" --quiet -T0 -6 -o "$work/archive"
mv "$work/archive" "$archive"
echo "$archive"
