#!/bin/sh
# Usage: remake.sh GRIDTUNE
# Remakes report.png and softmax.png in this folder, from the bundled recordings.
set -eu
gridtune=$(realpath "$1") images=$(realpath "$(dirname "$0")") work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export GRIDTUNE_DB="$work/results.db"

# shoot KERNEL PICTURE WIDTH,HEIGHT STYLE SIZE: the top of the kernel's page, with some more CSS.
shoot() {
    "$gridtune" report "$1" --n "$5" | sed "s|^</style>|$4&|" >page.html
    # Its sandbox does not start as root, as in a container.
    chromium --headless --no-sandbox --disable-background-networking --hide-scrollbars \
        --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir="$work/profile" \
        --window-size="$3" --screenshot="$images/$2" "file://$work/page.html"
}

for recording in vadd-h100 vadd-h200 softmax-h100 softmax-h200; do
    "$gridtune" run "${recording%-*}.lua" --replay "$recording.json" >/dev/null
done
# The winners by size are left out, so that the picture reaches the trials.
shoot vadd report.png 1200,1320 '[id^=winners], .device, footer { display: none }' 2^28
shoot softmax softmax.png 900,857 'header, figure ~ *, footer { display: none }' 16384x4096
