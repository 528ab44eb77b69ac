#!/usr/bin/env bash
# mnist-study.sh DATA OUT [--small]: builds LatentLens, and runs the LSCD paper's study on MNIST's four files.
set -euo pipefail
# shellcheck source=packaging/lib/build.sh
source "$(dirname "$0")/lib/build.sh"

build latentlens latentlens-backend-torch
exec "$CONDA_PREFIX/bin/python" -B "$root/packaging/study/mnist.py" "$root/build/bin/latentlens" "$@"
