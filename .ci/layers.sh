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
tuner/cli      report run measure exchange compile generate search cuda lua db
tuner/report   exchange generate db
tuner/run      measure exchange compile generate search cuda db dispatch
tuner/runtime  db cuda dispatch
tuner/measure  exchange compile generate cuda dispatch templates
tuner/exchange db
tuner/compile  generate cuda
tuner/generate dispatch compile
tuner/search
tuner/cuda     dispatch
tuner/dispatch
tuner/model
lua            exchange generate
db             dispatch
include
LAYERS

only_in() { # FOLDER PATTERN PROBLEM
    grep -rnE --include='*.[ch]' "$2" tuner lua db include | grep -v "^$1/" | complain "$3" || status=1
}
only_in lua '<(lua|lauxlib|lualib)\.h>' "only lua/ sees Lua"
only_in db '<sqlite3\.h>|"db/statement\.h"' "only db/ sees SQL"
only_in tuner/cli '\b(printf|puts|putchar|perror|exit|abort) ?\(|[( ](stdout|stderr)[,)]' "only the CLI prints or exits"
exit $status
