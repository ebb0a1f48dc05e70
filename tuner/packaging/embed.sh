#!/bin/sh
# Usage: embed.sh TABLE FILE...
# Prints C that holds the files as a `struct embedded` table, each under its base name.
set -eu
table=$1
shift
echo '#include "base/embedded.h"'
index=0
for file in "$@"; do
    echo "static const unsigned char file$index[] = {"
    od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    echo '0};'
    index=$((index + 1))
done
echo "const struct embedded ${table}[] = {"
index=0
for file in "$@"; do
    echo "{\"$(basename "$file")\", (const char *)file$index},"
    index=$((index + 1))
done
echo '{0, 0}};'
