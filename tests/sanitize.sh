#!/usr/bin/env bash
# sanitize.sh address|thread [ARGS]: runs the core's tests under that sanitizer. Arguments go to CTest.
set -euo pipefail
# shellcheck source=packaging/lib/build.sh
source "$(dirname "$0")/../packaging/lib/build.sh"

preset=${1:-}
[[ $preset == address || $preset == thread ]] || die "Name a sanitizer: address or thread."
export LATENTLENS_VARIANT=cpu
enter_build_environment
cd "$root"
cmake --preset "$preset" --log-level=WARNING "-DPython3_EXECUTABLE=$CONDA_PREFIX/bin/python"
cmake --build --preset "$preset" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(build_jobs)}"
# Protobuf's library is built without the sanitizer, and so grows containers without telling it.
export ASAN_OPTIONS=detect_container_overflow=0
export LSAN_OPTIONS="suppressions='$root/tests/support/leaks.supp':print_suppressions=0"
export TSAN_OPTIONS="suppressions='$root/tests/support/races.supp'"
exec ctest --preset "$preset" --parallel 2 "${@:2}"
