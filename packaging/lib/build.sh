# shellcheck shell=bash
# Everything between a fresh clone and built programs. Each step is skipped once it is done.

# shellcheck source-path=SCRIPTDIR
{
    source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
    source "$root/packaging/lib/system.sh"
    source "$root/packaging/lib/environment.sh"
    source "$root/packaging/lib/qcustomplot.sh"
}

configure() {
    mkdir -p "$cache"
    enter_build_environment
    QCUSTOMPLOT_SOURCE_DIR=$(ensure_qcustomplot)
    export QCUSTOMPLOT_SOURCE_DIR
    local stamp=$root/build/configured-with python=${fixture_environment:-$CONDA_PREFIX}/bin/python wanted options=()
    wanted="$CONDA_PREFIX $root $QCUSTOMPLOT_SOURCE_DIR $python ${LATENTLENS_WERROR:-OFF}"
    [[ -f $stamp && $(<"$stamp") == "$wanted" ]] && return
    # CMake would keep the paths that it found in another environment.
    [[ -f $stamp && $(<"$stamp") == "$CONDA_PREFIX $root "* ]] || options=(--fresh)
    options+=("-DPython3_EXECUTABLE=$python" "-DLATENTLENS_WERROR=${LATENTLENS_WERROR:-OFF}")
    say "Configuring"
    cmake -S "$root" --preset release "${options[@]}" --log-level=WARNING >&2
    echo "$wanted" >"$stamp"
}

# One job a core, as far as memory allows: a file that includes LibTorch takes 2 GB to compile.
build_jobs() {
    awk -v cores="$(nproc)" '/^MemTotal/ { jobs = int($2 / 2000000); print (jobs < 1 ? 1 : jobs < cores ? jobs : cores) }' \
        /proc/meminfo
}

# build TARGET...
build() {
    configure
    say "Building"
    cmake --build "$root/build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(build_jobs)}" --target "$@" >&2 ||
        die "The build failed; the first error above says why. Running this again goes on from there."
}
