#!/bin/sh
# Usage: hostify.sh SOURCE OUTPUT [G++ OPTION]...
# Builds CUDA source for the host, with shim.h: inline PTX becomes calls, and dynamic shared memory
# a pointer.
set -eu
source=$1 output=$2
shift 2
barriers=0
if grep -qE '__sync|__shfl' "$source"; then barriers=1; fi
clusters=0
if grep -q 'barrier\.cluster' "$source"; then clusters=1; fi
# As on a GPU, a product and a sum fuse unless an option forbids it.
fuses=
if grep -qw fma /proc/cpuinfo; then fuses=-mfma; fi
sed -z -E 's/asm( volatile)?\(/shim::ptx(/g
           s/[:,[:space:]]+"[=+]?[hfrl]"\(/, (/g
           s/[:[:space:]]+"memory"//g
           s/extern __shared__ ([a-z0-9_ ]+) ([a-z0-9_]+)\[\]/\1 *\2 = (\1 *)shim::dynamic_shared/g' "$source" |
    ${CXX:-g++} -std=c++17 -O1 $fuses -ffp-contract=fast -fexpensive-optimizations -w -fno-strict-aliasing -fno-gnu-unique -U_FORTIFY_SOURCE -DSHIM_BARRIERS=$barriers -DSHIM_CLUSTERS=$clusters \
        -include "$(dirname "$0")/shim.h" "$@" -x c++ - -o "$output"
