# A database that a release wrote opens, whole, in every later one. The files never change.
#
# Each NAME.answers is what released_client.c printed for NAME.db.gz when it was linked to that
# release's library, and NAME.launches is what then reached the stand-in driver, followed for
# format 2 by what format_2_client.c printed. 2-shipped is 2-standin after `export --format db`.
. "$ROOT/tests/gpu/apps/kernels.sh"
. "$ROOT/tests/support/results.sh"

FORMATS=$ROOT/tests/cli/db/formats
released_client() { "$BUILD/tests/cli/db/released_client" "$@"; }
unpack() { gzip -dc "$FORMATS/$1.db.gz" | tee released.db >"$GRIDTUNE_DB"; }

answers_as_released() {
    ok released_client answers <"$FORMATS/$1.answers"
    mv out answers
    ok diff "$FORMATS/$1.answers" answers
}

runs_as_released() {
    answers_as_released 1-standin
    : >log
    STANDIN_LOG=$PWD/log ok released_client launches
    ok diff "$FORMATS/1-standin.launches" <(grep ^launch log)
}

is_untouched() {
    ok cmp released.db "$GRIDTUNE_DB"
    same "$(echo "$GRIDTUNE_DB"*)" "$GRIDTUNE_DB"
}

# The rows of each table are those of the released file, column by column.
has_every_row() {
    local table old new
    for table in $(sql_in released.db "SELECT name FROM sqlite_master WHERE type = 'table'"); do
        old=$(sql_in released.db "SELECT group_concat(name) FROM pragma_table_info('$table')")
        case $table in
        plans) new=$(sed -E "s/_x/[0]/g; s/_y/[1]/g; s/_z/[2]/g
                             s/,([^,]+)/, coalesce(json_extract(plan, '\$.steps[0].\\1'), 0)/g" <<<"$old") ;;
        choices) new=${old/purpose/replace(purpose, \'fallback\', \'narrower\')} ;;
        *) new=$old ;;
        esac
        same "$table $(sql "ATTACH 'released.db' AS old;
            SELECT count(*) FROM (SELECT $old FROM old.$table EXCEPT SELECT $new FROM main.$table);
            SELECT count(*) FROM main.$table" | xargs)" "$table 0 $(count_in released.db "$table")"
    done
}

# A merge works the choices out afresh.
rows() { dump "$1" | grep -v '^choice|'; }

# The one command that writes and yet changes no result.
upgrade() {
    ok gridtune pin vadd --clear --n 12345 "$@"
    has out "Removed 0 pins"
    same "$(sql 'PRAGMA user_version; PRAGMA integrity_check; PRAGMA foreign_key_check' | xargs)" "2 ok"
}

test_a_database_of_format_1_is_whole() {
    no_gpu
    gzip -dc "$ROOT/tests/cli/db/formats/1.db.gz" >"$GRIDTUNE_DB"
    ok gridtune query vadd --n 2^24 --json
    same "$(json match) $(json time_us) $(json config.vector_width) $(json 'grid[0]')" "exact 68.64 4 16384"
    ok gridtune query vadd --n 2^10 --json
    same "$(json match) $(json config.loop)" "pinned grid_stride"
    ok gridtune query stencil --n 640x480 --json
    same "$(json origin) $(json source_device)" "imported Card A"
    ok gridtune export vadd
    has out ".entry"
    ok gridtune merge "$GRIDTUNE_DB" --db copy.db --json
    same "$(json new_trials) $(sql 'SELECT count(*) FROM code') $(sql 'PRAGMA integrity_check')" "13 10 ok"
}

test_format_1_launches_alike_before_and_after_its_upgrade_and_from_a_merge() {
    unpack 1-standin
    runs_as_released
    is_untouched
    ok gridtune merge "$GRIDTUNE_DB" --db merged.db
    is_untouched
    GRIDTUNE_DB=$PWD/merged.db runs_as_released
    upgrade
    has_every_row
    runs_as_released
    ok diff <(rows "$GRIDTUNE_DB") <(rows merged.db)
}

test_no_query_rewrites_format_1_and_each_says_the_same_after_the_upgrade() {
    local command commands=("list --json" "list vadd" "query vadd --n 341 --json" "query weigh --n 2048"
        "explain sum --json" "compare vadd --json" "report" "export vadd" "export weigh"
        "export sum --format json" "export vadd --format csv" "export vadd --format recording"
        "export vadd --format t4 --n 4096")
    unpack 1-standin
    for stage in before after; do
        for command in "${commands[@]}"; do
            ok gridtune $command
            cat out err >>$stage
        done
        ok gridtune doctor
        [ $stage = after ] || { is_untouched && upgrade; }
    done
    ok diff before after
}

test_format_1_is_read_and_merged_without_the_right_to_write() {
    need_stranger
    mkdir shipped
    export GRIDTUNE_DB=$PWD/shipped/results.db
    unpack 1-standin
    chmod -R a-w shipped
    ! "${stranger[@]}" touch shipped/new 2>/dev/null || skip "this folder ignores its mode"
    released_client() { "${stranger[@]}" "$BUILD/tests/cli/db/released_client" "$@"; }
    runs_as_released
    ok "${stranger[@]}" gridtune export vadd
    ok "${stranger[@]}" gridtune merge "$GRIDTUNE_DB" --db merged.db --json
    same "$(json new_trials)" "$(sql 'SELECT count(*) FROM trials')"
    expect 2 "${stranger[@]}" gridtune pin vadd
    has err "$GRIDTUNE_DB"
    is_untouched
}

test_a_run_on_format_1_measures_nothing_again() {
    unpack 1-standin
    tune_saxpy --json
    same "$(json 'results[0].evaluated') $(json 'results[0].verified') $(sql 'PRAGMA user_version')" "0 1 2"
    tune_weigh --json
    same "$(json 'results[0].evaluated') $(json 'results[0].verified')" "0 1"
    runs_as_released
}

# The release tuned this one on an H100 and an H200.
test_real_cards_results_of_format_1_upgrade_whole() {
    no_gpu
    unpack 1-cards
    answers_as_released 1-cards
    ok gridtune merge "$GRIDTUNE_DB" --db merged.db
    is_untouched
    GRIDTUNE_DB=$PWD/merged.db answers_as_released 1-cards
    upgrade --device H100
    has_every_row
    answers_as_released 1-cards
    ok diff <(rows "$GRIDTUNE_DB") <(rows merged.db)
    same "$(sql "SELECT count(*) FROM code JOIN blobs b ON b.id = blob_id
                 WHERE format = 'cubin' AND substr(data, 1, 4) = x'7f454c46'")" 47
}

runs_as_format_2() {
    answers_as_released "$1"
    : >log
    STANDIN_LOG=$PWD/log ok released_client launches
    STANDIN_LOG=$PWD/log ok "$BUILD/tests/cli/db/format_2_client"
    cat <(grep ^launch log) out >launches
    ok diff "$FORMATS/$1.launches" launches
}

test_format_2_launches_alike_before_and_after_a_write_and_from_a_merge() {
    local name
    for name in 2-standin 2-shipped; do
        unpack $name
        runs_as_format_2 $name
        ok gridtune merge "$GRIDTUNE_DB" --db $name-merged.db --json
        same "$(json new_trials) $(json unaccepted)" "$(sql 'SELECT count(*) FROM trials') []"
        is_untouched
        GRIDTUNE_DB=$PWD/$name-merged.db runs_as_format_2 $name
        upgrade
        ok diff <(dump released.db) <(dump "$GRIDTUNE_DB")
        runs_as_format_2 $name
    done
}

test_a_run_on_format_2_measures_nothing_again_and_keeps_the_rest() {
    unpack 2-standin
    tune_saxpy --json
    same "$(json 'results[0].evaluated') $(json 'results[0].verified') $(json notices)" "0 1 []"
    runs_as_format_2 2-standin
}
