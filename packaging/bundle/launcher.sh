#!/bin/sh
# The archive's fontconfig and xkbcommon would look for their data where they were built.
here=$(dirname "$(readlink -f "$0")")
export FONTCONFIG_FILE="${FONTCONFIG_FILE:-$here/../fonts/fonts.conf}"
export XKB_CONFIG_ROOT="${XKB_CONFIG_ROOT:-/usr/share/X11/xkb}" XLOCALEDIR="${XLOCALEDIR:-/usr/share/X11/locale}"
exec "$here/latentlens-gui.bin" "$@"
