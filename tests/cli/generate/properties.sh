# Drawn scripts, the examples and the promises about arithmetic, against NumPy; see properties/.
. "$ROOT/tests/gpu/apps/kernels.sh"

with_numpy() { # PROGRAM ARGUMENT...
    local python=${NUMPY_PYTHON:-python3}
    use_python_package
    "$python" -c 'import numpy' 2>/dev/null || skip "$python has no NumPy; NUMPY_PYTHON names another"
    # Python is not built for a sanitizer, and frees little at exit.
    [ -z "$SANITIZED" ] || export LD_PRELOAD=$(cc -print-file-name=libasan.so) ASAN_OPTIONS+=:detect_leaks=0
    # These fill every core, and would starve the tests that can use only one.
    OPENBLAS_NUM_THREADS=1 nice "$python" "$ROOT/tests/cli/generate/properties/$1" "${@:2}"
}

draw_scripts() { # COUNT SCHEDULE...: how many without a GPU, and what a whole run on one must launch
    local required=
    if [ "$ON_GPU" = 0 ]; then
        # As many SMs as `gridtune check` assumes, so that it compiles the configs that `run` tries.
        export STANDIN_DEVICES="Stand-in GPU:90:132"
        export COUNT=${COUNT:-$1} CONFIGS=${CONFIGS:-1} ELEMENTS=${ELEMENTS:-2048}
    elif [ -z "${COUNT:-}${WITHOUT:-}" ]; then
        required=${*:2}
    fi
    with_numpy main.py $required
}

test_any_drawn_scripts_agree_with_numpy() {
    draw_scripts 3 $(sed -n '/define PRESETS(/,/[^\\]$/p' "$ROOT/tuner/generate/array/schedule.h" |
        grep -oP '\bX\(\K\w+' | grep -vxE "phases|bins|ragged")
}

test_any_drawn_indexed_scripts_agree_with_numpy() { KIND=indexed draw_scripts 4 phases rows columns strips general; }
test_any_drawn_irregular_scripts_agree_with_numpy() { KIND=irregular draw_scripts 3 bins ragged rows looped scan general; }

test_any_examples_hold_on_hard_data() { with_numpy examples.py "${EXAMPLES:-}"; }
test_any_quotient_by_a_shared_divisor_has_the_bits_of_ieee_division() { with_numpy arithmetic.py division; }
test_any_scaled_softmax_of_a_masked_row_sums_to_one() { with_numpy arithmetic.py scaled_softmax; }
test_any_integer_total_of_nothing_is_its_types_limit() { with_numpy arithmetic.py limits; }
test_any_error_stays_small_in_long_rows() { with_numpy arithmetic.py long_rows; }
test_any_packed_rows_are_right_however_long_they_are() { with_numpy skewed.py segments; }
test_any_packed_row_is_stored_as_it_ends() { with_numpy skewed.py product; }
test_any_sum_of_a_long_packed_row_stays_accurate() { with_numpy skewed.py long_segment; }
test_any_empty_packed_row_may_have_a_bad_index() { with_numpy skewed.py spread; }
test_any_scatter_stores_only_what_the_body_assigns() { with_numpy skewed.py masked; }
test_any_sorted_scatter_follows_totals_along_two_dims() { with_numpy skewed.py phases; }
test_any_length_may_be_far_out_of_range() { with_numpy skewed.py lengths; }
test_any_topk_of_long_rows_orders_ties_and_nan() { with_numpy skewed.py best; }
test_any_scattered_sums_stay_accurate_and_repeat() { with_numpy skewed.py sums; }
