# gridtune export. tests/gpu/apps.sh runs the header's kernels.
. "$ROOT/tests/gpu/apps/kernels.sh"

test_headers_build_without_a_warning_in_two_files() {
    need_nvcc
    build_header_program -arch=sm_90
    ok ./header without-gpu
    has out right
    has chained.cuh griddepcontrol
}

# Prints the tile that the header chooses on each of two GPUs, at each size given.
write_chooser() {
    cat >main.cu <<'CUDA'
#include "odd.cuh"
#include "keyword.cuh"
#include <stdio.h>
#include <stdlib.h>
namespace own = gridtune_k3d__odd___name___;
int main(int argc, char **argv) {
    for (int sm_count = 3; sm_count < 100; sm_count *= 10)
        for (int i = 1; i < argc; i++) {
            const struct own::device model = {"", 90, sm_count, 0, 65536, 1000};
            const own::Tuned *tuned = own::all_tuned;
            tuned += own::borrowing_cost(tuned[1].model, &model) < own::borrowing_cost(tuned->model, &model);
            const struct own::host host = {};
            const struct own::call call = own::call_of(&own::the_contract, own::size_1d(atoll(argv[i])), nullptr);
            const struct own::place place = own::place_of(&tuned->table->tuned, &call);
            const int entry = own::dispatch(tuned->table, &host, &call, place, INT32_MAX).entry;
            printf("%lld\n", (long long)tuned->table->entries[entry].plan->steps[0].tile[0]);
        }
    return gridtune::k3d__odd___name___::launch(0, 0, 0, 0) || gridtune::new_::launch(0, 0, 0, 0);
}
CUDA
}

test_a_header_chooses_as_a_query_does_whatever_the_names() {
    need_nvcc
    local name='3d "odd", name*/\' sizes=(0 1 64 65 100 777 778 4095 4096 4097 1000000000) n gpu
    export STANDIN_DEVICES='Big "GPU" ??/ é\:90:32'
    tune_vadd -D name="$name"
    ok gridtune pin "$name" --config vector_width=2
    export STANDIN_DEVICES='Small %s $name$:90:2'
    tune_vadd -D name="$name" --sizes 64,4096
    ok gridtune pin "$name" --config vector_width=2 --n 777
    ok gridtune export "$name" -o odd.cuh
    sql "UPDATE kernels SET name = 'new'"
    ok gridtune export new -o keyword.cuh
    sql "UPDATE kernels SET name = '$name'"
    for gpu in Small Big; do
        for n in "${sizes[@]}"; do
            ok gridtune query "$name" --n "$n" --device $gpu --json
            echo $((64 * $(json config.vector_width)))
        done
    done >wanted
    same "$(sort -un wanted | xargs)" "64 128 256"
    write_chooser
    ok "$CUDA/bin/nvcc" -arch=sm_75 -Werror all-warnings -Xcompiler -Wall,-Werror main.cu
    ./a.out "${sizes[@]}" >chosen
    ok diff wanted chosen
}

test_a_header_holds_one_definition_and_only_real_code() {
    STANDIN_DEVICES=First:90:2 tune_vadd
    sed -i 's/a + b/a - b/' vadd.lua
    STANDIN_DEVICES=Second:90:4 ok gridtune run vadd.lua
    ok gridtune export vadd
    has out "a - b"
    lacks out "a + b"
    has err "leaving out the results for First"
    ok gridtune export vadd --device First
    has out "a + b"
    expect 1 gridtune export vadd --chained
    expect 1 gridtune export vsub -o vsub.cuh
    [ ! -e vsub.cuh ] || fail "a failed export left a file"
    expect 2 gridtune export vadd --format jsn
    has err "did you mean 'json'"

    ok gridtune export vadd --device First --format recording -o recording.json
    export GRIDTUNE_DB=$PWD/imported.db
    ok gridtune import recording.json
    expect 1 gridtune export vadd
    has err "no code to export"
}

test_a_header_carries_code_that_no_flag_or_namespace_can_change() {
    need_nvcc
    no_gpu
    ok gridtune run vadd.lua --replay vadd-h100.json --sizes 1024 --budget 1
    ok gridtune run vadd.lua --replay vadd-h200.json --sizes 1024 --budget 1
    ok gridtune export vadd -o vadd.cuh
    same "$(grep -c '^// Tuned as' vadd.cuh)" 2
    lacks err "this is for"
    cat >main.cu <<'CUDA'
#include "vadd.cuh"
#include <stdio.h>
int main() { fwrite(gridtune_vadd::image0, 1, sizeof gridtune_vadd::image0 - 1, stdout); }
CUDA
    ok "$CUDA/bin/nvcc" -std=c++14 --use_fast_math -Werror all-warnings main.cu
    sql "SELECT hex(data) FROM blobs WHERE id IN (SELECT blob_id FROM code WHERE format = 'cubin')" >stored
    ok grep -qxFf <(./a.out | od -An -v -tx1 | tr -d ' \n' | tr a-f A-F) stored
    sql "DELETE FROM code WHERE format = 'ptx'"
    ok gridtune export vadd
    has err "have no PTX yet"
}

test_tables_keep_names_as_text() {
    local name='=SUM(1,"2")'
    STANDIN_DEVICES='-GPU, "one":90:2' tune_vadd -D name="$name" --sizes 64,4096
    ok gridtune export "$name" --format json
    same "$(json kernel)" "$name"
    same "$(json 'results[1].device')" '-GPU, "one"'
    same "$(json 'results[1].size[0]') $(json 'results[1].grid[0]')" "4096 16"
    same "$(json 'results[1].config.vector_width')" 4
    ok gridtune export "$name" --format csv
    same "$(wc -l <out)" 3
    has out "kernel,device,origin,mode,size,"
    has out "\"'=SUM(1,\"\"2\"\")\",\"'-GPU, \"\"one\"\"\",measured,cold,4096,"
    same "$(sed 's/"[^"]*"//g; s/[^,]//g' out | uniq | wc -l)" 1
}
