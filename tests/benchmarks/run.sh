#!/usr/bin/env bash
# run.sh NAME [ARGS]: builds LatentLens, installs the peers, and runs tests/benchmarks/NAME.py.
set -euo pipefail
# shellcheck source=packaging/lib/build.sh
source "$(dirname "$0")/../../packaging/lib/build.sh"

script=$root/tests/benchmarks/${1:-}.py
[[ -f $script ]] || die "Name a benchmark. docs/benchmarks.md lists them."
(build latentlens-benchmarks)
peers=${LATENTLENS_PEERS:-$(ensure_environment peers peers)}
"$peers/bin/python" -m pip install --quiet --no-deps --root-user-action=ignore --requirement "$root/packaging/environments/peers-pip.txt" >&2
exec "$peers/bin/python" -B "$script" "$root/build" "${@:2}"
