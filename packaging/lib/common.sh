# shellcheck shell=bash
# Paths and small helpers for the other scripts.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cache=${LATENTLENS_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/latentlens}
export root cache

# Standard output belongs to the program that run.sh starts.
say() { printf '==> %s\n' "$*" >&2; }

die() {
    printf 'error: %s\n' "$*" >&2
    exit 2
}

have() { command -v "$1" >/dev/null; }

# product_version SOURCE_FOLDER
product_version() { sed -nE 's/^project\(LatentLens VERSION ([0-9.]+).*/\1/p' "$1/CMakeLists.txt"; }

has_hash() { [[ $(sha256sum <"$1") == "$2 "* ]]; }

# download URL FILE SHA256
download() {
    if have curl; then
        curl --fail --location --silent --show-error --connect-timeout 20 --output "$2.partial" "$1" || return
    else
        wget --quiet --timeout=20 --output-document "$2.partial" "$1" || return
    fi
    has_hash "$2.partial" "$3" || die "$1 does not have the expected SHA-256, so it was not used."
    mv "$2.partial" "$2"
}
