# gridtune compare.
. "$ROOT/tests/cli/report/common.sh"

test_portability_matches_the_figures_worked_out_by_hand() {
    import_three_cards
    ok gridtune compare k --json
    local a='results[0].winners[0].' b='results[0].winners[1].' c='results[0].winners[2].'
    same "$(fields $a device config.block_size_x behind fastest)" "Card A 32 0.0 1"
    same "$(fields $b device config.block_size_x behind fastest)" "Card B 128 1.0 0"
    same "$(fields $c device config.block_size_x behind fastest)" "Card C 256 3.0 0"
    same "$(fields $a 'on[1].loss' 'on[1].tie' 'on[2].status' 'on[2].loss')" "0.5 0 not_tried null"
    same "$(fields $b 'on[0].loss' 'on[2].loss')" "1.0 0.25"
    same "$(fields $c 'on[0].loss' 'on[0].tie' 'on[0].close' 'on[1].status')" "0.005 0 1 failed"
    same "$(fields 'results[0].portable.' config.block_size_x worst_loss candidates)" "64 0.2 2"
    same "$(fields 'results[0].portable.on' '[0].loss' '[1].loss' '[2].loss')" "0.2 0.1 0.05"
    same "$(fields missing '[0].device' '[0].winner_of') $(json_length missing)" "Card C Card A 1"
}

test_the_table_and_the_csv_give_the_same_figures() {
    import_three_cards
    ok gridtune compare k
    has out "Card A [imported, unverified]"
    has_row "1000 A imported 32 1000.0 us fastest - +50.0% not tried"
    has_row "1000 C imported 256 4000.0 us +300.0% close fails -"
    has_row "1000 portable 64 +20.0% +10.0% +5.0%"
    ok gridtune compare k --csv
    has out "k,cold,1000,Card B,imported,false,borrowed,Card A,imported,32,ok,3000,,,0.5000,false,false"
    has out "k,cold,1000,Card C,imported,false,borrowed,Card A,imported,32,not_tried,,,,,,"
    has out "k,cold,1000,Card C,imported,false,portable,,,64,ok,4200,,,0.0500,false,false"
    has out "peak_share,loss,tie,close"
    has out ",0.0050,false,true"
    same "$(awk -F, '{ print NF }' out | sort -u) $(wc -l <out)" "17 13"
    mv out by_flag
    ok gridtune compare k --format csv
    same "$(cat out)" "$(cat by_flag)"
}

test_sizes_that_a_device_lacks_are_listed() {
    import_cache A 1000 32=1.0 64=1.1
    import_cache A 2000 32=3.0 64=2.0
    import_cache B 1000 32=1.004 64=1.2
    ok gridtune compare k
    has out "B [imported, unverified] was not tuned at 2000."
    has out "block_size_x=64 loses at most 19.5%" # 1.2 / 1.004, where 32 loses 50%
    has_row "1000 A imported 32 1000.0 us best"
    ok gridtune compare k --n 2000 --json
    same "$(fields 'results' '[0].size[0]' '[0].winners[0].on[1].status') $(json_length results)" "2000 not_tuned 1"
    same "$(fields 'missing[0].' device status)" "B not_tuned"
}

test_spaces_that_share_nothing_have_no_portable_config() {
    import_cache A 1000 32=1.0
    import_cache B 1000 64=1.0
    ok gridtune compare k --json
    same "$(fields '' 'results[0].portable' portable 'missing[1].status')" "null null not_tried"
}

test_other_definitions_are_named_and_not_compared() {
    import_three_cards
    PARAMETER=tile import_cache "Card D" 1000 1=0.1
    ok gridtune compare k --json
    same "$(json_length devices) $(json 'other_definitions[0].device')" "3 Card D"
    ok gridtune compare k
    has out "Card D [imported, unverified] is not compared"
    ok gridtune compare k --csv
    lacks out "Card D"
    has err "Card D"
}

test_the_shipped_recordings_compare_with_no_gpu() {
    no_gpu
    replay_vadd h100 2^28
    replay_vadd h200 2^28
    ok gridtune compare vadd --json
    same "$(fields 'devices[1].' device origin replayed)" "NVIDIA H200 replayed 1"
    same "$(fields 'results[0].winners' '[0].fastest' '[1].fastest')" "0 1"
    # Three arrays of 2^28 floats.
    fields 'results[0].winners[1].' time_us gbps peak_share | tr '\n' ' ' >figures
    json 'devices[1].peak_gbps' >>figures
    same "$(awk '{ printf "%.3f %.3f", $1 * $2 * 1000 / 2^28, $3 * $4 / $2 }' figures)" "12.000 1.000"
}

test_names_stay_text() {
    import_awkward_names
    ok gridtune compare "$AWKWARD_KERNEL" --json
    same "$(json kernel)" "$AWKWARD_KERNEL"
    same "$(json 'devices[0].device')" "=A\"<script>alert(1)</script>,'"
    has out '"config": {"=p\"<script>,": 1}'
    ok gridtune compare "$AWKWARD_KERNEL" --csv
    has out ",winner_origin,\"'=p\"\"<script>,\",status,"
    has out "\"'=k\"\"<script>,'\",cold,1000,\"'=A\"\"<script>alert(1)</script>,'\",imported,"
    has out ",\"'@B & \$kernel\$\","
}

test_it_says_what_it_cannot_compare() {
    expect 1 gridtune compare k
    import_three_cards
    expect 1 gridtune compare other
    has err "no results for 'other'"
    expect 1 gridtune compare k --n 7
    has err "no winner at 7"
    expect 1 gridtune compare k --l2 warm
    has err "it has some with cold L2"
    expect 2 gridtune compare k --json --csv
    has err "choose one format"
    expect 2 gridtune compare k --format xml
    has err "unknown format 'xml'"
}

test_every_command_counts_the_same_ties() {
    local stored
    replay_vadd h100 2^10
    stored=$(sql "SELECT count(*) - 1 FROM trials WHERE standing = 2")
    [ "$stored" -gt 0 ] || fail "the recording has no ties"
    ok gridtune list vadd --json
    same "$(json 'kernels[0].results[0].ties') $(json_length 'kernels[0].results[0].tied')" "$stored $stored"
    ok gridtune explain vadd --json
    same "$(json winner.ties)" "$stored"
}
