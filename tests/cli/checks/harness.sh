# The harness itself: each helper can fail, wherever it is called.

# verdict CODE: runs CODE as the only test of a checkout, under the real run.sh.
verdict() {
    mkdir -p checkout/tests/{cli/layer,support}
    cp "$ROOT"/tests/support/{run,harness}.sh checkout/tests/support
    {
        echo "test_it() {"
        echo "echo '{\"a\": 1, \"none\": null, \"empty\": \"\", \"list\": [1, 2]}' >out"
        echo "$1"
        echo "}"
    } >checkout/tests/cli/layer/it.sh
    GRIDTUNE_NVRTC=$STANDIN_REAL_NVRTC bash checkout/tests/support/run.sh "$BUILD" cpu test_it >report 2>&1
}

# These two use no helper but `fail`.
passes() { verdict "$1" && grep -q '^1 passed' report || fail "$1 failed: $(cat report)"; }
fails() {
    ! verdict "$1" && grep -q '^0 passed, 1 failed' report && grep -qF -- "$2" report ||
        fail "$1 did not fail with \"$2\": $(cat report)"
}

test_what_holds_passes() {
    passes 'same "$(json a) $(json none) [$(json empty)] $(json_length list)" "1 null [] 2"
        has out none && lacks out some
        printf "a\nb\n" >lines && has lines $'"'a\nb'"' && lacks lines $'"'b\na'"'
        same "$(grep -c absent out)" 0
        same "$(sql "SELECT 1 WHERE 0")" ""
        expect 3 sh -c "exit 3"
        late() { [ -e asked ] || { touch asked && sql "SELECT * FROM absent"; }; }
        wait_until late'
}

test_a_missing_file_fails() {
    fails 'lacks absent x' "there is no file absent"
    fails 'has absent x' "there is no file absent"
    fails 'has out "$(true)"' "an empty text"
    fails 'has out $'"'none\nsome'" "out lacks"
}

test_a_missing_key_fails_even_in_a_subshell() {
    fails 'json b' "out has no b"
    fails 'same "$(json "list[2]")" null' "out has no list[2]"
    fails '[ "$(json b)" != 1 ]' "out has no b"
    fails 'json b | cat; skip "too late"' "out has no b"
    fails 'echo "$(json_length a)"' "out has no list a"
    fails 'echo text >out; echo "$(json a)"' "malformed JSON"
}

test_an_sql_error_fails() {
    fails '[ "$(sql "SELECT * FROM absent" | wc -l)" = 0 ]' "no such table"
}

test_the_silence_of_failed_commands_is_no_match() {
    fails 'same "$(false)" "$(true)"' "nothing was compared"
    fails 'same "$(cat absent)" ""' "nothing was compared"
    fails 'same $(true) $(true)' "takes two values"
    fails 'same 1 2' "got '1', expected '2'"
    fails 'ok false' "exited 1, not 0"
    fails 'cmp -s out absent; true' "cmp -s out absent exited 2, at it.sh:3"
}

test_lint_finds_checks_whose_failure_is_lost() {
    printf '    %s\n' 'cmp a b && cmp c d' '! grep x y' '[ -e a ] && ok true' \
        '1) A=b gridtune list && has out x ;;' >lost.sh
    expect 1 bash "$ROOT/tests/support/lint.sh" lost.sh
    same "$(wc -l <out)" 4
    printf '    %s\n' '[ a ] && [ b ] || fail c' '! grep x y || fail z' 'if [ a ] && [ b ]; then :; fi' \
        'mkdir a && cd a' 'is_gone() { ! grep x y; }' >sound.sh
    ok bash "$ROOT/tests/support/lint.sh" sound.sh
}
