#!/bin/bash
# Checks that dependencies point one way, as docs/architecture.md lays them out. Every folder may use
# base and model.
cd "$(dirname "$0")/.."
status=0

complain() { # PROBLEM; the offending lines come on stdin
    ! sed "s|\$|   <- $1|" | grep .
}

while read -r folder allowed; do
    pattern="\"($(echo "base model $(basename "$folder") $allowed" | tr ' ' '|'))/"
    grep -rnE --include='*.[ch]' '^#include "\w+/' "$folder" | grep -vE "$pattern" |
        complain "$folder may use only: ${allowed:-nothing else}" || status=1
done <<'LAYERS'
tuner/cli     report run measure exchange compile generate search cuda lua db
tuner/report  db
tuner/run     measure exchange compile generate search cuda db
tuner/runtime db cuda
tuner/measure exchange compile generate cuda templates
tuner/exchange
tuner/compile generate cuda
tuner/generate compile
tuner/search
tuner/cuda
tuner/base
lua           exchange
db
include
LAYERS

only_in() { # FOLDER PATTERN PROBLEM
    grep -rnE --include='*.[ch]' "$2" tuner lua db include | grep -v "^$1/" | complain "$3" || status=1
}
only_in lua '<(lua|lauxlib|lualib)\.h>' "only lua/ sees Lua"
only_in db '<sqlite3\.h>|"db/statement\.h"' "only db/ sees SQL"
only_in tuner/cli '\b(printf|puts|putchar|perror|exit|abort) ?\(|[( ](stdout|stderr)[,)]' "only the CLI prints or exits"
exit $status
