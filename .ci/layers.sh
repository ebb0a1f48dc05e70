#!/bin/bash
# Checks the layout that docs/architecture.md describes. tests/cli/checks/layers.sh breaks each rule.
cd "$(dirname "$0")/.."
status=0

complain() { # PROBLEM; the offending lines come on stdin
    ! sed "s|\$|   <- $1|" | grep .
}

# Each folder, and those below it that it may use besides base and model; or a single header.
layers='
tuner/cli      report run compile cuda lua db
tuner/report   exchange generate db dispatch
tuner/run      measure exchange compile generate search cuda db dispatch
tuner/runtime  db cuda dispatch
tuner/measure  exchange compile generate cuda dispatch templates
lua            exchange generate
tuner/exchange db
tuner/compile  generate cuda
tuner/generate dispatch compile/stand_ins.h
tuner/search
tuner/cuda     dispatch
db             dispatch
tuner/dispatch
tuner/model
tuner/base
include'

above=
while read -r folder allowed; do
    name=${folder##*/} shared="base model"
    [ "$name" != dispatch ] || shared=model # exported headers hold it
    [[ $name != @(base|include) ]] || shared=
    pattern="\"($(echo $name $shared $allowed | tr ' ' '|'))[/\"]"
    grep -rnE --include='*.[ch]' '^# *include "[^"]+/' "$folder" | grep -vE "$pattern" |
        complain "$folder may use only: $(echo $name $shared $allowed)" || status=1
    printf '%s\n' $allowed | grep -xE "${above#|}" | complain "is listed above $folder" || status=1
    above+="|$name"
done <<<"${layers#?}"
dirname tuner/*/*.[ch] | sort -u | grep -vwFf <(echo "${layers#?}" | cut -d ' ' -f 1) |
    complain "has no row in the table of layers" || status=1

# A module is a .c file with its header.
grep -E '^# *include "run/' tuner/run/*.[ch] | sed -E 's|tuner/run/(\w+)\..:.*"run/(\w+)\.h".*|\1 \2|' |
    tsort 2>&1 >/dev/null | sed -n 's/^tsort: \(\w*\)$/\1/p' | xargs -r |
    complain "these modules of tuner/run include each other in a circle" || status=1

only_in() { # FOLDER PATTERN PROBLEM
    grep -rnE --include='*.[ch]' "$2" tuner lua db include | grep -v "^$1/" | complain "$3" || status=1
}
only_in lua '<(lua|lauxlib|lualib)\.h>' "only lua/ sees Lua"
only_in db '<sqlite3\.h>|"db/statement\.h"' "only db/ sees SQL"
only_in tuner/cli '\b(printf|puts|putchar|perror|exit|abort) ?\(|[( ](stdout|stderr)[,)]' "only the CLI prints or exits"

# Whoever asks which template it has names a generator's struct, or compares a kind or a name. A name
# can be a plain word too, so a line may say that it means "not a template".
names=$(sed -n '/define GENERATORS/,/^$/p' tuner/generate/table.c | grep -oP '\bX\(\K\w+(?=\))' | paste -sd '|')
[ -n "$names" ] || echo tuner/generate/table.c | complain "its generators were not found" || status=1
quoted="[\"']($names)[\"']" compare='\b(text_equal|text_starts_with|str\w*cmp|strstr)\([^;)]*'
asks="\\b(generator_|KIND_)(?i:$names)\\b|generator_named\\(\""
asks+="|($compare|(=|<>|WHEN|LIKE|case) *|\\b(?i:in) *[({[][^)]*)$quoted|$quoted *[=!~]="
asks+="|$compare(generator->name|series(\\.|->)kind|gt_kernel_kind)"
asks+="|\\b(self|kernel)\\.kind *([=~!]=|in |not in )|generator\\.name *[=~]=|\\[(kernel\\.kind|generator\\.name)\\]"
grep -rnIP "$asks" tuner lua/*.[ch] lua/prelude db include templates/export templates/report templates/verify |
    grep -vE '^(tuner/generate/|tuner/packaging/|db/sql/format_1\.sql:)|^[^:]+:[0-9]+:\s*(/?\* |// |-- |# )|not a template' |
    complain "ask the contract or the generator for a property, not which template it is" || status=1
exit $status
