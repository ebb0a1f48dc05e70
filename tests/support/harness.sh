# Sourced by run.sh before a file of shell tests. A test is a function named test_*. It runs under
# `set -e` in an empty folder of its own, with its own database and compile cache.
#
# Tests in tests/cli run against the stand-in driver; those in tests/gpu need a real one; and those
# in tests/cli whose name starts with test_any_ run against both. ROOT is the checkout, BUILD the
# build folder, ON_GPU is 1 under `make test-gpu`, and SANITIZED has the compiler flags that a program
# needs to link with the library under `make test-sanitized`.

fail() {
    echo "FAILED: $*"
    for stream in out err; do
        [ ! -s $stream ] || { echo "--- std$stream of the last command"; head -n 40 $stream; }
    done
    exit 1
}

skip() {
    echo "$*"
    exit 77
}

# expect CODE COMMAND...: runs it into the files `out` and `err`, and checks its exit code.
expect() {
    local wanted=$1 code=0
    shift
    "$@" >out 2>err || code=$?
    [ "$code" = "$wanted" ] || fail "$* exited $code, not $wanted"
    [ -z "${SANITIZED:-}" ] || lacks err ": runtime error: " # UBSan's report, perhaps from a child
}

ok() { expect 0 "$@"; }
has() { grep -qF -- "$2" "$1" || fail "$1 lacks: $2"; }
lacks() { ! grep -qF -- "$2" "$1" || fail "$1 has: $2"; }
same() { [ "$1" = "$2" ] || fail "got '$1', expected '$2'"; }

# json PATH: a value in `out`, such as `results[0].config.MODE`. True is 1, and false 0.
json() { "$BUILD/tests/sql" :memory: "SELECT json_extract(?1, '\$.$1')" out; }
sql() { "$BUILD/tests/sql" "$GRIDTUNE_DB" "$1"; }

# wait_until COMMAND...: for up to a minute.
wait_until() {
    for _ in $(seq 1200); do
        ! "$@" 2>/dev/null || return 0
        sleep 0.05
    done
    fail "never came true: $*"
}

driver_calls() { sed -n 's/^ *X(\(cu\w*\),.*/\1/p' "$ROOT/tuner/cuda/driver.h"; }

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
