#!/bin/sh
# Usage: hostify.sh SOURCE OUTPUT [G++ OPTION]...
#        hostify.sh
# Builds CUDA source for the host, with shim.h: inline PTX becomes calls, and dynamic shared memory
# a pointer. With no arguments it precompiles shim.h into STANDIN_MODULES, where g++ then finds it.
set -eu
here=$(dirname "$0")
# As on a GPU, a product and a sum fuse unless an option forbids it.
fuses=
if grep -qw fma /proc/cpuinfo; then fuses=-mfma; fi

build() { # BARRIERS CLUSTERS OPTION...
    defines="-DSHIM_BARRIERS=$1 -DSHIM_CLUSTERS=$2"
    shift 2
    ${CXX:-g++} -std=c++17 -O1 $fuses -ffp-contract=fast -fexpensive-optimizations -w -fno-strict-aliasing \
        -fno-gnu-unique -U_FORTIFY_SOURCE $defines "$@"
}

if [ $# = 0 ]; then
    mkdir "$STANDIN_MODULES/shim.h.gch"
    for barriers in 0 1; do
        build $barriers 0 -fPIC -x c++-header "$here/shim.h" -o "$STANDIN_MODULES/shim.h.gch/$barriers"
    done
    exit
fi

source=$1 output=$2
shift 2
barriers=0
if grep -qE '__sync|__shfl' "$source"; then barriers=1; fi
clusters=0
if grep -q 'barrier\.cluster' "$source"; then clusters=1; fi
sed -z -E 's/asm( volatile)?\(/shim::ptx(/g
           s/[:,[:space:]]+"[=+]?[hfrl]"\(/, (/g
           s/[:[:space:]]+"memory"//g
           s/extern __shared__ ([a-z0-9_ ]+) ([a-z0-9_]+)\[\]/\1 *\2 = (\1 *)shim::dynamic_shared/g' "$source" |
    build $barriers $clusters -I "${STANDIN_MODULES:-$here}" -idirafter "$here" -include shim.h "$@" -x c++ - -o "$output"
