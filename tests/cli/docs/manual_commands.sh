# The pages on the commands, the reports, installing and changing gridtune, followed as written.
. "$ROOT/tests/cli/docs/manual/follow.sh"

test_any_the_commands_page_works_as_written() {
    follow docs/commands.md
    has printed "Imported 3 trials of tiny on NVIDIA H100"
    has printed "block_size=128"
    has printed "1.550 us"
    ok gridtune list vadd --json
    same "$(json_length 'kernels[0].results') $(json 'kernels[0].results[0].size')" "1 [1000]"
    expect 1 gridtune run softmax.lua --recorded calls.jsonl --replay softmax-h200.json # valid, but not replayable
    has err strides
}

test_the_reports_page_shows_what_compare_prints() {
    no_gpu
    follow docs/reports.md
    has printed "$(cat "blocks/$(sed -n 's/ text$//p' fences)")"
    has printed "The launch for 498"
    has report.html "NVIDIA H200"
    [ ! -e "$GRIDTUNE_DB" ] || fail "replayed results went to the user's database"
}

# The keys of configs and types are the script's, and cluster.md has those of `flagged`.
test_the_pages_name_every_json_field() {
    no_gpu
    ok gridtune import vadd-h100.json vadd-h200.json
    local command field
    for command in "list" "list vadd --n 1024" "query vadd --n 1000" "compare vadd --n 1024" "describe softmax.lua" \
        "explain vadd --n 1024 --config block_size=64"; do
        ok gridtune $command --json
        sql_in :memory: "SELECT DISTINCT key FROM json_tree(?1) WHERE typeof(key) = 'text'
            AND path NOT GLOB '*.config' AND path NOT GLOB '*.tied*' AND path NOT GLOB '*.types'
            AND path NOT GLOB '*.flagged'" out >fields
        has fields kernel
        while read -r field; do
            grep -qF "\`$field\`" "$ROOT"/docs/{commands,reports}.md || fail "$command prints $field, which no page names"
        done <fields
    done
}

test_any_the_install_page_builds_its_application() {
    command -v cmake >/dev/null || skip "there is no cmake"
    local version
    version=$(gridtune --version)
    export HOME=$PWD/home CFLAGS=$SANITIZED
    ok sh "$ROOT/tuner/packaging/install.sh" "$BUILD" "" "$HOME/.local" "${version#* }" 0
    follow docs/install.md
    has printed "Built target vadd"
    has "$HOME/$(grep -oP '"~/\K[^"]+' .luarc.json)/gridtune.lua" ---@meta
    ok ls vadd app/vadd
    [ "$ON_GPU" = 1 ] || return 0 # the CUDA runtime needs a real driver
    ok gridtune run vadd.lua
    for program in ./vadd app/vadd; do
        ok $program
        has out "0 of 1000003 sums are wrong"
    done
}

test_the_development_page_refreshes_the_recordings() {
    mkdir -p lua/examples/recordings
    cp "$ROOT"/lua/examples/*.lua lua/examples
    follow docs/development.md
    has printed "softmax"
    same "$(ls lua/examples/recordings)" "$(cd "$ROOT/lua/examples/recordings" && ls -- *-h200.json)"
    ok gridtune import lua/examples/recordings/*
    has out "trials of divergence"
}

# conformance.sh builds the template and tests it.
test_the_architecture_page_puts_a_template_in_place() {
    mkdir -p tuner/generate templates/kernels lua/examples
    cp "$ROOT/tuner/generate/table.c" tuner/generate
    follow docs/architecture.md
    ok cc -E -I "$ROOT" -I "$ROOT/include" -I "$ROOT/tuner" tuner/generate/table.c
    has out "&generator_share,"
    has tuner/generate/share.c "struct generator generator_share"
    ok ls templates/kernels/share.cu lua/examples/unit_vector.lua
}

test_the_man_pages_examples_work() {
    pretend_installed
    sed -n '/^\.nf/,/^\.fi/{ /^\./d; s/\\-/-/g; p }' "$ROOT/tuner/packaging/manual.1" >examples.sh
    ok bash -e examples.sh
    has out "blocks of"
    has vadd.cuh "namespace vadd"
}
