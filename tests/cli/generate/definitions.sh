# A release must not change a definition's hash without cause, since everyone would tune again.
# db/formats/definitions.txt has what format 1's release gives: a hash, a script and its options.

definition_of() {
    rm -f "$GRIDTUNE_DB"
    # With no NVRTC the run stops before it compiles, but after it has stored the definition.
    GRIDTUNE_NVRTC=none expect 3 gridtune run "$ROOT/$1" "${@:2}"
    sql "SELECT hash FROM kernels"
}

test_definitions_keep_their_released_hashes() {
    local hash script options count=0
    while read -r hash script options; do
        same "$script $options $(definition_of "$script" $options)" "$script $options $hash"
        count=$((count + 1))
    done <"$ROOT/tests/cli/db/formats/definitions.txt"
    [ $count -gt 20 ] || fail "only $count definitions were compared"
}
