# shellcheck shell=bash
# The few things that must come from the system: graphics drivers, and a display for the tests.

has_library() { [[ $(PATH=$PATH:/sbin:/usr/sbin ldconfig -p) == *"$1"* ]]; }

# Prints the Debian names of what is missing for "window" or "tests".
missing_packages() {
    if [[ $1 == tests ]]; then
        have xvfb-run || echo xvfb
        have xauth || echo xauth
        has_library libGLX_mesa.so || echo libglx-mesa0 libgl1-mesa-dri
    else
        has_library libGLX_mesa.so || has_library libGLX_nvidia.so || echo libglx-mesa0 libgl1-mesa-dri
    fi
    has_library libGL.so.1 || echo libgl1
    has_library libEGL.so.1 || echo libegl1
}

# Installs Debian packages where that needs no password, and otherwise names them and fails.
install_packages() {
    (($#)) || return 0
    local as_root=(env)
    ((EUID == 0)) || as_root=(sudo --non-interactive env)
    if have apt-get && "${as_root[@]}" true 2>/dev/null; then
        say "Installing system packages: $*"
        "${as_root[@]}" apt-get update -qq >&2 || true
        "${as_root[@]}" DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >&2 && return
    fi
    say "These system packages are missing: $*"
    say "On Debian or Ubuntu: sudo apt-get install $*"
    return 1
}

ensure_system_packages() {
    local missing
    read -r -d '' -a missing < <(missing_packages "$1") || true
    install_packages "${missing[@]}"
}
