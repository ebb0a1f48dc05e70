# Whatever is killed or fails, and whenever, the database stays whole and the work can go on.
. "$ROOT/tests/cli/run/tuning/common.sh"

WORK=(gridtune run "$TUNING/own.lua" -D first=1 -D last=12 --sizes 64,128,192 --jobs 1 --json)

# A winner is half-written if it lacks its trial, its choice, its source or its binary.
is_whole() {
    [ -s "$GRIDTUNE_DB" ] || return 0
    same "$(sql 'PRAGMA integrity_check; PRAGMA foreign_key_check')" ok
    [ "$(sql 'PRAGMA user_version')" != 0 ] || return 0
    same "$(sql "SELECT count(*) FROM tunings u WHERE winner_id IS NOT NULL AND (
        NOT EXISTS (SELECT 1 FROM trials WHERE tuning_id = u.id AND variant_id = u.winner_id AND live AND outcome = 'ok')
        OR NOT EXISTS (SELECT 1 FROM choices WHERE tuning_id = u.id AND purpose = 'winner')
        OR 2 > (SELECT count(*) FROM code WHERE series_id = u.series_id AND variant_id = u.winner_id))")" 0
}

resumes() {
    ok "${WORK[@]}" "$@"
    same "$(result tried 0) $(result tried 1) $(result tried 2) $(result rejections)" "12 12 12 []"
}

in_session() { grep -lsE "^[0-9]+ \(.*\) [^Z] [0-9]+ [0-9]+ $1 " /proc/[0-9]*/stat; }
session_is_empty() { [ -z "$(in_session "$1")" ]; }

# kill_at_random SEED COUNT: the victim is the tuner, or its worker, or its newest child, which is a
# compiler whenever there is one. One run in four starts with nothing compiled.
kill_at_random() {
    local started pace=() tuner children victim round code
    resumes # once for the stand-in to build its modules, and then to learn how long a run takes
    for cold in 1 0; do
        rm -f "$GRIDTUNE_DB" && { [ $cold = 0 ] || rm -rf "$GRIDTUNE_CACHE"; }
        started=${EPOCHREALTIME/./}
        resumes
        pace[cold]=$((${EPOCHREALTIME/./} - started))
    done
    RANDOM=$1
    for ((round = 0; round < $2; round++)); do
        local cold=$((round % 4 == 0)) delay
        rm -f "$GRIDTUNE_DB" && { [ $cold = 0 ] || rm -rf "$GRIDTUNE_CACHE"; }
        # A leak check has a child of its own, and would wait for ever if that were the victim.
        ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 setsid "${WORK[@]}" >out 2>err &
        tuner=$! delay=$((pace[cold] * RANDOM / 32768)) code=0
        sleep "$((delay / 1000000)).$(printf %06d $((delay % 1000000)))"
        read -ra children < <(cat "/proc/$tuner/task/$tuner/children" 2>/dev/null) || true
        case $((round % 3)):${#children[@]} in
        0:* | *:0) victim=$tuner ;;
        1:*) victim=${children[0]} ;;
        *) victim=${children[-1]} ;;
        esac
        kill -KILL "$victim" 2>/dev/null || true
        wait "$tuner" 2>/dev/null || code=$?
        [ $code = 0 ] || [ "$victim:$code" = "$tuner:137" ] || fail "round $round: exit $code"
        wait_until session_is_empty "$tuner"
        is_whole
        resumes
    done
}

# In two halves, which run side by side. `make test-kills` sets KILLS.
test_kills_at_random_moments() { kill_at_random 1 $(((${KILLS:-10} + 1) / 2)); }
test_more_kills_at_random_moments() { kill_at_random 2 $((${KILLS:-10} / 2)); }

# CALL. These configs share one module.
spoilt_one_config_at_most() {
    [ -s "$GRIDTUNE_DB" ] && [ "$1" != cuModuleLoadData ] || return 0
    [ "$(sql "SELECT count(DISTINCT variant_id) FROM trials WHERE outcome <> 'ok'")" -le 1 ] ||
        fail "one failure of $1 cost several configs"
}

test_a_failure_of_each_driver_call_is_reported_or_survived() {
    local call code reported=0
    for call in $(driver_calls); do
        for nth in 1 3; do
            rm -f "$GRIDTUNE_DB" once
            code=0
            STANDIN_FAIL=$call:$nth:999 STANDIN_FAIL_ONCE=once "${WORK[@]}" >out 2>err || code=$?
            case $code in
            0) spoilt_one_config_at_most "$call" ;;
            1 | 3) has err "$call" && spoilt_one_config_at_most "$call" && reported=$((reported + 1)) ;;
            *) fail "a failure of call $nth to $call gave exit $code" ;;
            esac
            is_whole
        done
    done
    [ $reported -ge 20 ] || fail "only $reported failures were noticed"
}

test_a_full_disk_is_reported_and_spoils_nothing() {
    resumes
    local full=$(($(wc -c <"$GRIDTUNE_DB") / 1024))
    for kib in 8 $((full - 16)) $((full - 4)); do
        rm -f "$GRIDTUNE_DB"*
        (ulimit -f $kib && expect 2 "${WORK[@]}")
        has err "is the disk full?"
        is_whole
        resumes
    done
    expect 2 bash -c 'gridtune list >/dev/full'
    has err "No space left on device"
}

test_a_truncated_database_is_refused_and_left_as_it_is() {
    resumes
    truncate -s 9000 "$GRIDTUNE_DB"
    cp "$GRIDTUNE_DB" before
    for command in "query k --n 64" list "forget k" "run $TUNING/own.lua -D threads=32"; do
        expect 2 gridtune $command
        has err "left as it is"
        cmp before "$GRIDTUNE_DB"
    done
}
