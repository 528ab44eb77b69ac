# shellcheck shell=bash
# shellcheck disable=SC2154  # root and cache come from common.sh
# Environments from conda-forge, kept outside the checkout and keyed by their package lists.

micromamba_url=https://github.com/mamba-org/micromamba-releases/releases/download/2.9.0-0/micromamba-linux-64
micromamba_sha256=366cd9cd8be14df1ab8ed50352a82111082a36686b2d389fdb79a92c3fafb3e3

find_installer() {
    local name
    for name in micromamba mamba conda "$cache/micromamba"; do
        type -P "$name" && return
    done
    [[ $(uname -sm) == "Linux x86_64" ]] || die "Install micromamba, mamba or conda, and run this again."
    have curl || have wget || install_packages curl ca-certificates || die "Install curl, and run this again."
    say "Downloading micromamba"
    download "$micromamba_url" "$cache/micromamba.new" "$micromamba_sha256" ||
        die "micromamba could not be downloaded. Put micromamba, mamba or conda on PATH, and run this again."
    chmod +x "$cache/micromamba.new"
    mv "$cache/micromamba.new" "$cache/micromamba"
    echo "$cache/micromamba"
}

# Prints cpu or cuda. The driver decides, since a machine with no GPU may still have the toolkit.
library_variant() {
    case ${LATENTLENS_VARIANT:-auto} in
    cpu | cuda) echo "$LATENTLENS_VARIANT" ;;
    auto) if [[ $(nvidia-smi --list-gpus 2>/dev/null) == GPU* ]]; then echo cuda; else echo cpu; fi ;;
    *) die "LATENTLENS_VARIANT is '$LATENTLENS_VARIANT'. Set it to cpu, cuda or auto." ;;
    esac
}

# Lets the CUDA packages be installed on a machine without a GPU.
assume_cuda_driver() {
    export CONDA_OVERRIDE_CUDA=${CONDA_OVERRIDE_CUDA:-12.9}
}

# ensure_environment NAME LIST...: installs the lists of packaging/environments if need be, and prints the prefix.
ensure_environment() (
    local name=$1 list packages=() prefix installer
    shift
    for list in "$@"; do
        mapfile -t -O "${#packages[@]}" packages < <(grep -vE '^(#|$)' "$root/packaging/environments/$list.txt")
    done
    prefix=$cache/$name-$(printf '%s\n' "${packages[@]}" | sha256sum | cut -c1-12)
    mkdir -p "$cache"
    exec 9>"$prefix.lock"
    flock 9
    # The marker comes last, so an interrupted installation starts again from the downloaded packages.
    if [[ ! -e $prefix/.complete ]]; then
        installer=$(find_installer) || exit
        say "Installing the $name environment into $prefix"
        rm -rf "$prefix"
        [[ $name != cuda ]] || assume_cuda_driver
        [[ $installer != *micromamba ]] || export MAMBA_ROOT_PREFIX=${MAMBA_ROOT_PREFIX:-$cache/mamba}
        "$installer" create --yes --prefix "$prefix" --override-channels --channel conda-forge "${packages[@]}" >&2 ||
            die "The packages could not be installed. Check the network and the free space in $cache, and run this again."
        touch "$prefix/.complete"
    fi
    echo "$prefix"
)

# Puts the compiler and the libraries first. LATENTLENS_ENV names an environment of the user's own.
enter_build_environment() {
    local variant lists=(libraries cpu fixtures)
    variant=$(library_variant)
    [[ $variant == cpu ]] || lists=(libraries cuda)
    CONDA_PREFIX=${LATENTLENS_ENV:-$(ensure_environment "$variant" "${lists[@]}")}
    # Flags meant for another toolchain would mix two sets of libraries.
    unset CFLAGS CXXFLAGS CPPFLAGS LDFLAGS PYTHONPATH PYTHONHOME
    export CONDA_PREFIX PATH=$CONDA_PREFIX/bin:$PATH CC=$CONDA_PREFIX/bin/gcc CXX=$CONDA_PREFIX/bin/g++
    export CCACHE_DIR=${CCACHE_DIR:-$cache/ccache} CCACHE_BASEDIR=$root
    export CCACHE_DEPEND=1 CCACHE_SLOPPINESS=time_macros
}
