# The pages on writing and tuning scripts, followed as written.
. "$ROOT/tests/cli/manual/follow.sh"

test_any_the_tutorial_works_as_written() {
    follow docs/tutorial.md
    has printed "12 variants"
    has printed "y[9999] = 3"
    has axpy.cuh "namespace axpy"
}
