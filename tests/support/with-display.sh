#!/usr/bin/env bash
# Runs a command on a private X display with software OpenGL, whatever desktop the user has.
set -euo pipefail
unset WAYLAND_DISPLAY QT_SCALE_FACTOR
export QT_QPA_PLATFORM=xcb LIBGL_ALWAYS_SOFTWARE=1
exec xvfb-run --auto-servernum --server-args="-screen 0 ${SCREEN_SIZE:-1920x1200}x24 -dpi 96" "$@"
