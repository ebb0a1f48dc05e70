# The README, and the pages on kernels of one's own, followed as written.
. "$ROOT/tests/cli/manual/follow.sh"

test_any_the_readme_works_as_written() {
    follow README.md
    has printed "0 of 1000003 sums are wrong"
    has printed "softmax on "
}
