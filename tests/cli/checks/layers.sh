# .ci/layers.sh, which `make lint` runs.

test_the_layers_hold_and_each_rule_can_be_broken() {
    local file line complaint
    cp -R "$ROOT"/{.ci,db,include,lua,templates,tuner} .
    ok bash .ci/layers.sh
    same "$(cat out err)" ""
    cat >cases <<'CASES'
tuner/search/gp.c|#include "db/db.h"|tuner/search may use only
tuner/base/mem.c|#include "model/job.h"|tuner/base may use only
tuner/dispatch/call.h|#include "base/mem.h"|tuner/dispatch may use only
tuner/generate/map.c|#include "compile/cache.h"|tuner/generate may use only
tuner/run/run.c|#include <sqlite3.h>|only db/ sees SQL
db/find.c|#include <lua.h>|only lua/ sees Lua
db/find.c|    puts(name);|only the CLI prints
db/find.c|    if (text_equal(kind, "reduce"))|ask the contract
tuner/run/run.c|    if (job->generator == &generator_own)|ask the contract
tuner/run/run.c|    if (text_equal(job->generator->name, wanted))|ask the contract
db/sql/read.sql|WHERE kind IN ('map')|ask the contract
lua/prelude/main.lua|if given.template == "map" then|ask the contract
lua/prelude/main.lua|local read = readers[kernel.kind]|ask the contract
templates/export/header.cuh|    if (!strcmp("$kind$", "own"))|ask the contract
tuner/runtime/python/gridtune/_kernel.py|    if self.kind in STREAMED:|ask the contract
CASES
    while IFS='|' read -r file line complaint; do echo "$line" >>"$file"; done <cases
    mkdir tuner/new && touch tuner/new/new.c
    echo '#include "run/run.h"' >>tuner/run/session.c
    sed -i 's|^tuner/search$|& run|' .ci/layers.sh
    expect 1 bash .ci/layers.sh
    while IFS='|' read -r file line complaint; do has out "$line   <- $complaint"; done <cases
    has out "tuner/new   <- has no row"
    has out "include each other in a circle"
    has out "run   <- is listed above tuner/search"
}
