# A database that cannot be had is blamed on the true cause, and a merge leaves nothing behind.
RECORDING=$ROOT/tests/cli/exchange/import/cache.json

test_no_permission_is_not_taken_for_no_results() {
    local stranger=() powers=-dac_override,-dac_read_search path command
    if [ "$(id -u)" = 0 ]; then # root ignores modes, unless it gives up that power
        stranger=(setpriv --bounding-set=$powers --inh-caps=$powers)
        "${stranger[@]}" true || skip "root cannot give up its right to read here"
    fi
    mkdir closed
    for path in closed/results.db closed.db; do ok gridtune import "$RECORDING" --db $path; done
    trap 'chmod u+rwx closed' EXIT
    chmod 0 closed closed.db
    ! "${stranger[@]}" ls closed 2>/dev/null || skip "this folder ignores its mode"
    for path in closed/results.db closed/deeper/results.db closed.db; do
        for command in list "query stencil --n 1" "pin stencil" "forget stencil" "merge $path" "import $RECORDING"; do
            ! "${stranger[@]}" gridtune $command --db $path >out 2>err || fail "$command used $path"
            has err "Permission denied"
        done
        ok "${stranger[@]}" gridtune doctor --db $path
        has out "Permission denied"
        lacks out "not created yet"
        GRIDTUNE_DB=$path ok "${stranger[@]}" "$BUILD/tests/cli/runtime/query_client" show stencil 1
        has out "Permission denied"
    done
    ok gridtune doctor
    has out "not created yet"
}

has_open() { readlink /proc/"$1"/fd/* | grep -q "$2"; }

# The merge has copied its source by the time that it waits for the target.
test_a_killed_merge_leaves_no_scratch_file() {
    mkdir scratch data
    export TMPDIR=$PWD/scratch SQLITE_TMPDIR=$PWD/scratch
    ok gridtune import "$RECORDING" --db data/target.db
    ok gridtune import "$RECORDING" --db data/source.db --name other
    sql_in data/source.db "INSERT INTO blobs VALUES (NULL, 'too large for the page cache', zeroblob(8000000))"
    cp data/target.db before.db
    coproc python3 -c 'import sqlite3, sys
lock = sqlite3.connect("data/target.db")
lock.execute("BEGIN IMMEDIATE")
print(flush=True)
sys.stdin.read()'
    read -ru "${COPROC[0]}"
    gridtune merge data/source.db --db data/target.db &
    local merge=$!
    wait_until has_open $merge data/target.db
    has_open $merge scratch/ || fail "the merge has no scratch file to leave"
    kill -KILL $merge
    wait $merge || true
    same "$(find scratch data -type f | sort | xargs)" "data/source.db data/target.db"
    cmp before.db data/target.db
}
