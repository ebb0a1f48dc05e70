# The README, and the pages on kernels of one's own, followed as written.
. "$ROOT/tests/cli/docs/manual/follow.sh"

test_any_the_readme_works_as_written() {
    follow README.md
    [ "$ON_GPU" = 0 ] || has printed "0 of 1000003 sums are wrong"
    has printed "softmax on "
}

test_any_the_page_on_own_kernels_works_as_written() {
    follow docs/own-kernels.md
    has printed "#define BX 64"
    same "$(sql "SELECT count(DISTINCT name) FROM kernels") $(sql "SELECT group_concat(DISTINCT outcome) FROM trials")" "3 ok"
}

test_any_the_page_on_compilers_works_as_written() {
    need_nvcc
    follow docs/compilers.md
    has printed "with_main on "
}
