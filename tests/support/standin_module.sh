#!/bin/bash
# Usage: standin_module.sh BUNDLE OUTPUT
# Builds what standin_nvrtc.c handed out as a shared library.
set -eu
mapfile -t options < <(sed -n 's|^//option ||p' "$1")
sh "$(dirname "$0")/hostify.sh" "$1" "$2.$$" -shared -fPIC -nodefaultlibs -lm -lc "${options[@]}"
mv "$2.$$" "$2"
