# The array template's schedules: each is tuned alone, and then launched at other shapes and in other
# layouts against answers that array_client.c works out for itself.
CASES=$ROOT/tests/cli/generate/arrays/cases.lua

# tune_schedule CASE SCHEDULE SIZE
tune_schedule() {
    local settings
    settings=schedule:$(sed 's/W/vector_width:/; s/V/vectors_per_thread:/; s/T/row_threads:/; s/B/block_size:/; s/X/row_blocks:/; s/L/rows_per_thread:/; s/@/exact_shape:/' <<<"$2")
    rm -f "$GRIDTUNE_DB"*
    ok gridtune run "$CASES" -D case="$1" -D schedule="$settings" --sizes "$3" --timeout 100 --json ${CHAINED:+--chained}
    same "$(json_length 'results[0].rejections')" 0
}

# schedule_is_right CASE SCHEDULE TUNED-SIZE LEAST-LAUNCHES SIZE...: the general schedule takes the rest.
schedule_is_right() {
    local schedule=${2%%,*}
    tune_schedule "$@"
    ok gridtune pin "$1" --config schedule="$schedule" ${CHAINED:+--chained}
    ok ${CHECKER:-} "$BUILD/tests/cli/generate/array_client" calls "$1" "$3" "${@:5}"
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
    schedule_is_right norm looped,W8,V2,T8,B32,edges:peeled,dims:merged,X1,prefetch:next 3x1x501 8 5x1x15 1x1x40001
}

test_any_rows_kept_in_the_shared_memory_of_a_cluster() {
    schedule_is_right norm looped,W8,V2,T64,B64,edges:peeled,dims:merged,residency:shared,X2 3x1x5001 6 2x1x6151 1x1x99 2x1x6152
}

test_any_rows_kept_side_by_side_in_shared_memory() {
    schedule_is_right norm looped,W4,V1,T8,B32,edges:none,dims:apart,residency:shared,X1 5x3x36 3 2x2x64 1x1x4 1x1x132
}

test_any_general_schedule_cuts_few_rows_and_still_takes_many() {
    schedule_is_right norm general,X8 2x3x3001 8 129x1x3 3x0x8 0x2x8
}

test_any_exact_shape_serves_only_its_batches() {
    schedule_is_right count rows,W4,V2,T8,B32,edges:none,dims:apart,registers:free,X1,@Nx3x20 5x3x20 3 1x3x20 9x3x20 5x3x16 5x2x20
    same "$(grep -E '5x(3x16|2x20)' out | grep -c ': rows$' || true)" 0
}

test_any_bricks_of_short_dims() {
    schedule_is_right mix strips,W4,V2,B32,edges:packed,@3x44x3 3x44x3 1 3x44x4
}

test_any_split_rows_that_store_as_they_go() {
    schedule_is_right count split,W8,V1,T32,B32,edges:none,X4 2x2x8192 4 3x3x8 1x1x3000 2x5x7 2x0x8
}

test_any_strips() {
    schedule_is_right scale strips,W8,V2,T4,B32,edges:peeled,dims:merged 3x5x7 8 1x1x15 9x1x1001 2x3x1 0x1x1
    ok "$BUILD/tests/cli/generate/array_client" refusals
}

test_any_strips_of_several_rows() {
    schedule_is_right scale strips,W4,V2,T5,B160,L3,edges:none,dims:apart 6x9x40 2 1x3x4 2x6x44 2x4x40
}

test_any_thread_holds_several_rows() {
    schedule_is_right norm rows,W4,V2,T64,B128,L2,edges:none,dims:apart,registers:free,X1 6x3x100 2 2x1x4 3x2x8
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

# schedule_passes CASE SCHEDULE SIZE: it and the general schedule agree with the reference, at awkward shapes too.
schedule_passes() {
    tune_schedule "$@"
    ok gridtune pin "$1" --config schedule="${2%%,*}" ${CHAINED:+--chained}
}

test_any_exponentials_in_two_rounds_across_a_cluster() {
    schedule_passes shares rows,W4,V2,T64,B64,edges:peeled,dims:merged,registers:free,X2 2x1x901
}

test_any_thread_loops_over_rows_of_two_dims() {
    schedule_passes products looped,W8,V2,T4,B32,L6,prefetch:next,edges:none,X1,@3x22x200 3x22x200
}

test_any_rows_that_turn_in_shared_memory() {
    schedule_passes turning rows,W4,V2,T8,B64,edges:none,dims:apart,registers:free,X1 3x11x40
}

test_any_every_other_element_comes_in_wide_words() {
    schedule_passes spaced strips,W4,V2,T8,B32,edges:none,dims:merged 3x5x32
}

test_any_columns_that_fold_into_rows() {
    schedule_passes grouped columns,W4,V2,T8,B64,X2,dims:merged 3x50x6x10
}

test_any_tiles_with_totals() {
    schedule_passes turned_total tiles,W4,V2,T8,B64,X4,edges:none,staged:inputs,dims:merged 2x36x68
}

test_any_columns_held_in_registers() {
    CHAINED=1 schedule_passes down columns,W4,V5,T8,B64,X1,residency:registers 2x37x12
}

test_any_totals_within_a_brick() {
    schedule_passes pixels rows,W8,V2,B32,edges:packed,@5x72x3 5x72x3
}

test_any_reference_cuts_few_long_rows_into_parts() {
    schedule_passes norm general,X1,T256 2x3x90001
}

test_any_general_schedule_and_reference_cut_a_long_scan() {
    schedule_passes upwards general,X8 1x262200x1
}

test_any_neighbours_in_whole_vectors() {
    schedule_passes near_wide stencil,W4,V2,T8,B32,planes:2 5x9x36
}

test_any_columns_in_one_launch() {
    schedule_passes down columns,W4,V2,T8,B64,X1,residency:reload 2x37x12
}

test_any_few_columns_across_blocks() {
    schedule_passes down columns,W1,V3,T32,B96,X4,prefetch:next 2x500x3
}

test_any_segments_of_rows() {
    schedule_passes apart segments,W4,V2,T8,B32,X2,edges:peeled 11x3x77
}

test_any_split_rows_whose_body_needs_their_totals() {
    CHAINED=1 schedule_passes apart split,W4,V1,T32,B32,X16,edges:none 2x3x400
}

test_any_scans_along_rows() {
    schedule_passes forwards scan,W4,V2,T64,B128,X1 3x1x1100
}

test_any_scans_shared_by_blocks() {
    schedule_passes upwards scan,W2,V2,T8,B32,X16 2x300x10
}

test_any_scans_in_a_relay() {
    schedule_passes forwards relay,W2,V1,T32,B32 1x2x150
}

test_any_scans_down_columns_in_a_relay() {
    schedule_passes upwards relay,W2,V3,T8,B32 2x70x10
}

test_any_scans_that_run_both_ways() {
    schedule_passes both_ways scan,W4,V2,T8,B32,X1 3x2x60
}

test_any_stencils_with_every_edge() {
    schedule_passes near stencil,W2,V2,T8,B32,planes:2 5x9x18
}

test_any_stencils_with_totals() {
    schedule_passes near_total stencil,W1,V2,T16,B32,X2,planes:4 5x9x19
}

test_any_neighbours_in_strips() {
    schedule_passes near strips,W4,V1,T8,B32,edges:peeled 2x3x41
}
