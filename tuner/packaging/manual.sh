#!/bin/sh
# Usage: manual.sh PROGRAM
# Prints the man page: manual.1, with each command's --help in place of @COMMANDS@.
set -eu
export COLUMNS=10000 # man breaks the lines
program=$1 page=$(dirname "$0")/manual.1
version=$("$program" --version)

help_to_roff() {
    sed 's/\\/\\e/g; s/-/\\-/g; s/^[.'\'']/\\\&&/' | awk '
        sub(/^Usage: /, "") { print ".SS " $0; next }
        /^Options:/ || /^$/ { next }
        sub(/^  \\-/, "\\-") {
            gap = match($0, /  +/)
            print ".TP\n\\fB" (gap ? substr($0, 1, gap - 1) : $0) "\\fR"
            if (gap) print substr($0, gap + RLENGTH)
            next
        }
        { sub(/^ +/, ""); print }'
}

sed "s/@VERSION@/$version/; /@COMMANDS@/,\$d" "$page"
for command in $("$program" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'); do
    "$program" "$command" --help | help_to_roff
done
sed '1,/@COMMANDS@/d' "$page"
