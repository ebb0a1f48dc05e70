# Shared by the tests of tuning runs.
TUNING=$ROOT/tests/cli/run/tuning

# tune NAME [OPTION]...: runs one of this folder's scripts, and leaves its JSON in `out`. One
# compiler makes the same programs on every machine, which the stand-in then builds only once.
tune() { ok gridtune run "$TUNING/$1.lua" --jobs 1 --json "${@:2}"; }

result() { json "results[${2:-0}].$1"; }
trials() { sql "SELECT count(*) FROM trials"; }
has_trials() { [ -s "$GRIDTUNE_DB" ] && [ "$(trials)" -ge "$1" ]; }

# rejects PARAMETER=VALUE OUTCOME REASON: the run rejected that config and no other.
rejects() {
    same "$(result "rejections[0].config.${1%=*}") $(result 'rejections[0].outcome')" "${1#*=} $2"
    same "$(json_length 'results[0].rejections')" 1
    result 'rejections[0].reason' >reason
    has reason "$3"
    [ "$(result "config.${1%=*}")" != "${1#*=}" ] || fail "the rejected config won"
}

# between LOW HIGH NUMBER
between() {
    awk "BEGIN { exit !($1 <= $3 && $3 <= $2) }" || fail "$3 is not from $1 to $2"
}
