# Random histories of two databases. Beside each is a file of the facts that it has been told, worked
# out from the planted faults and not from what gridtune says. After every step no verified answer may
# contradict them. HISTORIES sets how many are played, and HISTORY_SEED the seed of the first.
. "$ROOT/tests/cli/dispatch/planted/common.sh"

STEPS=30

# choose VARIABLE VALUE...: by a generator of its own, since RANDOM differs between versions of bash.
choose() {
    state=$((state * 48271 % 2147483647))
    printf -v "$1" %s "${@:2 + state % ($# - 1):1}"
}

# Up to two faults for each edition on each card in each mode. They begin above the awkward sizes.
plant_faults() {
    local place kind block from
    for place in {0,1,2}{A,B,C}{cold,warm}; do
        faults[$place]=
        for _ in 1 2; do
            choose kind wrong wrong wrong crash "" "" "" "" "" ""
            choose block 32 64 96 96
            choose from 1000 2000 4000 4000
            faults[$place]+=${kind:+ $kind:$block:$from}
        done
    done
}

# tell ORIGIN: the facts of an exhaustive run with the present choices.
tell() {
    local block size fault outcome
    for block in $blocks; do
        for size in ${sizes//,/ }; do
            case $block:$rule:$size in 96:never:* | 96:small:4000) continue ;; esac
            outcome=passed
            for fault in ${faults[$edition$card$mode]}; do
                [[ $fault != *:$block:* ]] || ((size < ${fault##*:})) || outcome=failed
            done
            echo "$outcome $edition $block $card $mode $size $1"
        done
    done >>"$db.facts"
    if [ "$rule" = small ] && grep -qE "^(passed|failed) $edition 96 " "$db.facts"; then
        echo "limited $edition" >>"$db.facts"
    fi
}

# act COMMAND...: exit 1 is no result, and 2 a config that cannot be pinned.
act() {
    code=0
    echo "FAULTS='${FAULTS:-}' FASTEST=${FASTEST:-} ${*@Q}" >>history
    "$@" >out 2>err || code=$?
    ((code <= 1)) || [ "$code $2" = "2 pin" ] || fail "seed $seed, exit $code: $(cat history)"
}

# Once an edition's script has restricted a config, it never frees it again.
choose_run() {
    choose edition $last $last $last $last $last $last $last 1 1 2 2 0
    choose sizes 1000 2000 4000 1000,2000 1000,4000 1000,2000,4000
    choose blocks "32 64 96" "32 64 96" "64 96" "32 64" 96
    choose rule "" "" "" small
    if [ -n "${restricted[$edition]:-}" ]; then
        choose rule small small never ""
        [ -n "$rule" ] || blocks="32 64"
    fi
    [ "$rule $blocks" != "never 96" ] || blocks="32 96"
    [ "$rule $blocks" != "small 96" ] || sizes=1000,4000
    [ -z "$rule" ] || restricted[$edition]=1
    last=$edition
    options=("$PLANTED/k.lua" --db "$db" --jobs 1 -D "edition=$edition" -D "blocks=$blocks" -D "rule=$rule" --sizes "$sizes")
}

tell_current() {
    local verbs=(tuned attempted)
    echo "${verbs[code]} $edition $step $card $1" >>"$db.facts"
}

play_run() {
    local fastest force
    choose_run
    choose fastest 96 96 96 64 32
    choose force "" "" "" --force
    FAULTS=${faults[$edition$card$mode]} FASTEST=$fastest \
        act gridtune run "${options[@]}" --device "Card $card" --l2 "$mode" $force
    tell measured
    tell_current measured
}

need_recording() {
    card=C mode=cold
    [ -e "$edition.json" ] || FAULTS=${faults[${edition}Ccold]} \
        record "$edition.json" -D "edition=$edition" --sizes 1000,2000,4000
}

play_replay() {
    choose_run
    need_recording
    act gridtune run "${options[@]}" --replay "$edition.json"
    if [ "$edition" = 0 ]; then code=1; else tell replayed; fi
    tell_current replayed
}

play_replay_of_other_code() {
    choose_run
    need_recording
    act gridtune run "${options[@]}" --replay "$edition.json" -D extra=1
    code=1 tell_current replayed
}

play_import() {
    local name=$card
    edition=$last need_recording
    act gridtune import "$last.json" --db "$db" --device "Card $name"
}

play_merge() {
    local other=main.db
    [ "$db" != main.db ] || other=side.db
    [ -e "$other" ] || return 0
    act gridtune merge "$other" --db "$db"
    sort -u -o "$db.facts" "$db.facts" "$other.facts"
}

play_pin() {
    local how
    choose how "" "--config block=96" "--config block=64" "--config block=96 --n 3000" "--n 4000" --clear
    act gridtune pin k --db "$db" --device "Card $card" --l2 "$mode" $how
}

play_forget() {
    local size origin
    choose card "$card" "$card" ""
    choose size "" 1000 4000
    choose origin "" "" measured replayed imported
    act gridtune forget k --db "$db" ${card:+--device "Card $card"} ${size:+--n $size} ${origin:+--origin $origin}
    awk -v card="$card" -v size="$size" -v origin="$origin" -f "$PLANTED/forget.awk" "$db.facts" "$db.facts" >kept
    mv kept "$db.facts"
}

play_history() {
    local -A faults=()
    local restricted=() last=1 step action card=
    local state=$((seed % 2147483646 + 1))
    plant_faults
    touch {main,side}.db.facts
    for ((step = 1; step <= STEPS; step++)); do
        choose action run run run run run run replay replay_of_other_code import merge merge pin pin forget
        if [ "$action" != pin ] || [ -z "$card" ]; then # a pin follows up the last step
            choose db main.db main.db side.db
            choose card A A B
            choose mode cold cold warm
        fi
        "play_$action"
        GRIDTUNE_DB=$db ok "$BUILD/tests/cli/db/answers_client" 500 1000 1500 2000 3000 4000 50000
        awk -f "$PLANTED/judge.awk" "$db.facts" out >>../verified 2>objections ||
            fail "with HISTORY_SEED=$seed, in $db: $(head -n 5 objections; cat history)"
    done
}

test_no_history_makes_a_wrong_or_superseded_answer_verified() {
    local first=${HISTORY_SEED:-1} count=${HISTORIES:-3} seed kind
    for ((seed = first; seed < first + count; seed++)); do
        mkdir "$seed" && cd "$seed"
        echo "HISTORY_SEED=$seed"
        play_history
        cd .. && rm -r "$seed"
    done
    for kind in exact nearest far borrowed pinned "despite a failure elsewhere"; do
        ((count < 3 || $(grep -cx "$kind" verified) >= 3 * count)) ||
            fail "too few answers were verified and $kind: $(sort verified | uniq -c)"
    done
}
