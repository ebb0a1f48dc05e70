# The array template's schedules: each is tuned alone, and then launched at other shapes and in other
# layouts against answers that array_client.c works out for itself.
CASES=$ROOT/tests/cli/arrays/cases.lua

# schedule_is_right CASE TACTIC TUNED-SIZE LEAST-LAUNCHES SIZE...: the general schedule takes the rest.
schedule_is_right() {
    local schedule=${2%%,*} tactic
    tactic=schedule:$(sed 's/W/vector_width:/; s/V/vectors_per_thread:/; s/T/row_threads:/; s/B/block_size:/; s/X/row_blocks:/' <<<"$2")
    rm -f "$GRIDTUNE_DB"*
    ok gridtune run "$CASES" -D case="$1" -D tactic="$tactic" --sizes "$3" --timeout 100 --json ${CHAINED:+--chained}
    same "$(json_length 'results[0].rejections')" 0
    ok gridtune pin "$1" --config schedule="$schedule" ${CHAINED:+--chained}
    ok ${CHECKER:-} "$BUILD/tests/cli/array_client" calls "$1" "$3" "${@:5}"
    [ "$(grep -c ": $schedule$" out)" -ge "$4" ] || fail "$schedule took fewer than $4 of the calls"
}

test_any_rows_within_a_warp() {
    schedule_is_right norm rows,W4,V3,T4,B64,edges:none,dims:merged,registers:free,X1 5x2x20 4 \
        19x3x16 1x1x4 3x1x1 2x7x9 0x2x8 3x0x8 3x2x0
}

test_any_rows_peeled_across_a_block() {
    CHAINED=1 schedule_is_right norm rows,W8,V3,T64,B128,edges:peeled,dims:merged,registers:capped,X1 3x1x1001 9 3x1x1543 1x1x39 2x1x38
}

test_any_rows_across_a_cluster() {
    schedule_is_right norm rows,W4,V1,T64,B64,edges:none,dims:apart,registers:free,X4 2x3x200 4 1x2x512 2x1x4
}

test_any_looped_rows() {
    schedule_is_right norm looped,W8,V2,T8,B32,edges:peeled,dims:merged,X1 3x1x501 8 5x1x15 1x1x40001
}

test_any_split_rows_that_store_as_they_go() {
    schedule_is_right count split,W8,V1,T32,B32,edges:none,X4 2x2x8192 4 3x3x8 1x1x3000 2x5x7 2x0x8
}

test_any_strips() {
    schedule_is_right scale strips,W8,V2,T4,B32,edges:peeled,dims:merged 3x5x7 8 1x1x15 9x1x1001 2x3x1 0x1x1
    ok "$BUILD/tests/cli/array_client" refusals
}

test_any_tiles() {
    schedule_is_right mix tiles,W4,V2,T8,B64,edges:none,staged:outputs 2x36x68 4 1x4x4 3x100x8 2x5x7
}

test_any_tiles_of_single_elements() {
    CHAINED=1 schedule_is_right mix tiles,W1,V4,T32,B64,edges:none,staged:inputs 2x9x67 12 1x1x1 1x17x16 2x3x33
}

test_any_tiles_with_a_short_side() {
    schedule_is_right mix tiles,W8,V3,T32,B32,edges:packed,staged:inputs 2x3x264 3 1x3x8 3x3x512 2x4x8
}
