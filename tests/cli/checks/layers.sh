# .ci/layers.sh, which `make lint` runs.

copy_checkout() {
    cp -R "$ROOT"/{.ci,db,include,lua,templates,tuner} .
    mkdir build && cp -Rs "$BUILD/obj" build
    [ -d build/obj/tuner/runtime/python ] || rm -r tuner/runtime/python/call # Python has no headers here
}

# add_module PATH CODE
add_module() {
    mkdir -p "${1%/*}" "build/obj/${1%/*}"
    echo "$2" >"$1.c"
    touch "$1.h"
    ok cc -Ituner -c "$1.c" -o "build/obj/$1.o"
}

# circle modules|folders MEMBER...: `out` has a circle of just these, which come sorted.
circle() {
    local members
    sed -n "s/   <- these $1 use each other in a circle//p" out |
        while read -r members; do printf '%s\n' $members | sort | xargs; done >circles
    grep -qxF "${*:2}" circles || fail "${*:2} are not among the circles: $(cat out err)"
}

test_the_layers_hold() {
    copy_checkout
    ok bash .ci/layers.sh
    same "$(cat out err)" ""
}

test_circles_are_found_through_includes_and_calls_and_between_folders() {
    copy_checkout
    add_module tuner/search/ping 'void pong(void); void ping(void) { pong(); }'
    add_module tuner/search/pong 'void ping(void); void pong(void) { ping(); }'
    add_module tuner/report/text/first 'int first;'
    add_module tuner/report/text/second '#include "report/text/first.h"'
    echo '#include "report/text/second.h"' >tuner/report/text/first.h
    add_module tuner/run/left/low 'int left_low;'
    add_module tuner/run/right/low 'int right_low;'
    add_module tuner/run/left/high '#include "run/right/low.h"'
    add_module tuner/run/right/high 'extern int left_low; int *right_high = &left_low;'
    expect 1 bash .ci/layers.sh
    circle modules tuner/search/{ping,pong}
    circle modules tuner/report/text/{first,second}
    circle folders tuner/run/{left,right}
    lacks out tuner/run/left/
}

test_each_other_rule_can_be_broken() {
    local file line complaint
    copy_checkout
    cat >cases <<'CASES'
tuner/search/gp.c|#include "db/db.h"|tuner/search may use only
tuner/report/html/page.c|#include "run/run.h"|tuner/report may use only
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
    mkdir -p tuner/new/inner && touch tuner/new/inner/new.c
    sed -i 's|^tuner/search$|& run|' .ci/layers.sh
    expect 1 bash .ci/layers.sh
    while IFS='|' read -r file line complaint; do has out "$line   <- $complaint"; done <cases
    has out "tuner/new   <- has no row"
    has out "tuner/new/inner/new.c   <- has no object"
    has out "run   <- is listed above tuner/search"
}
