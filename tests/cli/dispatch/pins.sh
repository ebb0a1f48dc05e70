# A pin holds at every size that it covers, and says what it costs.
. "$ROOT/tests/cli/dispatch/planted/common.sh"
. "$ROOT/tests/cli/run/tuning/common.sh"

choices() {
    local size
    for size in 1 999 1000 1001 1999 2000 2001 3000 3999 4000 4001 8000 50000; do
        ok gridtune query k --n $size --json
        echo "$size $(json config.block)"
    done
}

test_a_plain_pin_keeps_every_answer_across_retuning_and_new_sizes() {
    FASTEST=32 plant --sizes 1000
    plant --sizes 4000
    choices >before
    same "$(cut -d ' ' -f 2 before | uniq | xargs)" "32 64 96"
    ok gridtune pin k
    FASTEST=128 plant --sizes 1000,2000,4000,8000 -D "blocks=32 64 96 128" --force
    same "$(choices)" "$(<before)"
    FASTEST=128 plant --sizes 3000 -D blocks=128
    same "$(choices)" "$(<before)"
    ok gridtune merge "$GRIDTUNE_DB" --db copy.db
    same "$(GRIDTUNE_DB=copy.db choices)" "$(<before)"
    ok gridtune pin k --clear
    gets "128 verified" 3000
}

test_a_plain_pin_keeps_the_answers_beside_a_restricted_winner() {
    plant -D rule=even --sizes 1000,4000
    choices >before
    same "$(cut -d ' ' -f 2 before | uniq | xargs)" "64 96 64 96 64"
    ok gridtune pin k
    FASTEST=32 plant -D rule=even --sizes 1000,4000 --force
    same "$(choices)" "$(<before)"
}

test_a_pin_gives_way_where_its_config_is_wrong_and_says_so() {
    FAULTS=wrong:64:2000 plant --device 1 --sizes 2000
    plant --sizes 1000,2000,4000
    ok gridtune pin k --config block=64
    has err "not verified at size 2000, so another is used there"
    gets "64 verified" 1000
    gets "96 verified" 2000
    ok gridtune pin k --config block=64 --n 3000
    has err "not verified at size 3000"
    ok gridtune pin k --config block=32
    same "$(wc -c <err)" 0
}

test_a_pins_loss_is_the_worse_of_both_sides() {
    tune slopes
    for block in 128 512; do
        ok gridtune pin k --config block_size=$block
        for size in 1025 16383; do
            ok gridtune query k --n $size --json
            between 0.39 0.41 "$(json loss)"
        done
    done
    ok gridtune query k --n 16384 --json
    same "$(json match) $(json loss)" "pinned 0.0"
}

test_an_answers_time_is_of_the_nearest_size_at_which_its_config_ran() {
    plant --sizes 1000,2000
    for sizes in 1001:1000 1999:2000 9000:2000; do
        ok gridtune query k --n "${sizes%:*}" --json
        same "$(json tuned_size) $(json timed_size)" "[${sizes#*:}] [${sizes#*:}]"
    done
    ok gridtune pin k --config block=32
    plant --sizes 4000,8000 -D blocks=96
    gets "32 verified" 9000
    same "$(json tuned_size) $(json timed_size) $(json loss)" "[8000] [2000] null"
}
