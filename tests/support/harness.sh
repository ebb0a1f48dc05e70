# Sourced by run.sh before a file of shell tests. A test is a function named test_*. It runs under
# `set -e` in an empty folder of its own, with its own database and compile cache.
#
# Tests in tests/cli run against the stand-in driver; those in tests/gpu need a real one; and those
# in tests/cli whose name starts with test_any_ run against both. ROOT is the checkout, BUILD the
# build folder, ON_GPU is 1 under `make test-gpu`, and SANITIZED has the compiler flags that a program
# needs to link with the library under `make test-sanitized`.
#
# The exit of a subshell, as in "$(json typo)", is lost. So `fail` also writes to the file FAILURES,
# and a test that leaves anything there has failed.

NOTE=$FAILURES.note

fail() {
    {
        echo "FAILED: $*"
        for stream in out err; do
            [ ! -f $stream ] || [ ! -s $stream ] || { echo "--- std$stream of the last command"; head -n 40 $stream; }
        done
    } >>"$FAILURES"
    exit 1
}

# Names the command that `set -e` stops at. In a subshell it only leaves a note for `same`.
note_error() {
    local note="$2 exited $1, at ${BASH_SOURCE[1]##*/}:${BASH_LINENO[0]}"
    if [ "$BASHPID" = $$ ]; then echo "$note" >&2; else echo "$note" >"$NOTE"; fi
}
set -E
trap 'note_error $? "$BASH_COMMAND"' ERR

skip() {
    echo "$*"
    exit 77
}

# expect CODE COMMAND...: runs it into the files `out` and `err`, and checks its exit code.
expect() {
    local wanted=$1 code=0
    shift
    : >"$NOTE"
    "$@" >out 2>err || code=$?
    [ "$code" = "$wanted" ] || fail "$* exited $code, not $wanted"
    [ -z "${SANITIZED:-}" ] || lacks err ": runtime error: " # UBSan's report, perhaps from a child
}

ok() { expect 0 "$@"; }

contains() {
    [ -n "$2" ] || fail "an empty text was looked for in $1"
    [ -f "$1" ] && [ -r "$1" ] || fail "there is no file $1 to look in for: $2"
    case $2 in
    *$'\n'*) [[ $(cat "$1" && echo .) == *"$2"*. ]] ;; # grep would settle for any one of the lines
    *) grep -qF -- "$2" "$1" ;;
    esac
}
has() { contains "$1" "$2" || fail "$1 lacks: $2"; }
lacks() { ! contains "$1" "$2" || fail "$1 has: $2"; }

same() {
    [ ! -s "$FAILURES" ] || exit 1
    [ $# = 2 ] || fail "same takes two values, not $#: $*"
    [ "$1" = "$2" ] || fail "got '$1', expected '$2'"
    [ -s "$NOTE" ] || return 0
    [[ $1 = *[![:space:]]* ]] || fail "nothing was compared, because $(<"$NOTE")"
    : >"$NOTE"
}

# sql_in DATABASE STATEMENTS [FILE]
sql_in() { "$BUILD/tests/sql" "$@" 2>>"$FAILURES" || fail "in $1: $2"; }
sql() { sql_in "$GRIDTUNE_DB" "$1"; }

# json_select PATH EXPRESSION CONDITION COMPLAINT. The = tells an empty value from no row.
json_select() {
    local row
    row=$(sql_in :memory: "SELECT '=' || coalesce($2, 'null') WHERE json_type(?1, '\$.$1') $3" out) || exit 1
    [ -n "$row" ] || fail "$4"
    printf '%s\n' "${row#=}"
}

# json PATH: a value in `out`, such as `results[0].config.MODE`. True is 1, and false 0.
json() { json_select "$1" "json_extract(?1, '\$.$1')" "IS NOT NULL" "out has no $1"; }
# json_length PATH: of a list in `out`.
json_length() { json_select "$1" "json_array_length(?1, '\$.$1')" "= 'array'" "out has no list $1"; }

# wait_until COMMAND...: for up to a minute, during which the command may fail in any way.
wait_until() {
    for _ in $(seq 1200); do
        ! (FAILURES=/dev/null "$@") 2>/dev/null || return 0
        sleep 0.05
    done
    fail "never came true: $*"
}

driver_calls() { sed -n 's/^ *X(\(cu\w*\),.*/\1/p' "$ROOT"/tuner/cuda/*.h; }

# Sets `stranger` to a prefix under which a command obeys the modes that forbid writing.
need_stranger() {
    stranger=()
    [ "$(id -u)" = 0 ] || return 0 # root ignores modes, unless it gives up that power
    stranger=(setpriv --bounding-set=-dac_override --inh-caps=-dac_override)
    "${stranger[@]}" true || skip "root cannot give up its right to write here"
}

# A machine with NVRTC and no GPU.
no_gpu() {
    export STANDIN_DEVICES= CUDA_VISIBLE_DEVICES=
    unset GRIDTUNE_NVRTC
}

# map_script FILE BODY [FIELDS]: f32 a and b into c, at size 1024. FIELDS are added, and override.
map_script() {
    cat >"$1" <<EOF
return {
  name = "k", template = "map", sizes = { 1024 },
  args = { input("a", "f32"), input("b", "f32"), output("c", "f32") },
  body = [[$2]],
  space = { block_size = { 64, 128 } },
  ${3:-}
}
EOF
}
