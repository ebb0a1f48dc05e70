# gridtune report.
. "$ROOT/tests/cli/reports/common.sh"

test_the_page_of_the_shipped_recordings_stands_alone() {
    no_gpu
    replay_vadd h100 2^10,2^28
    replay_vadd h200 2^28
    ok gridtune report -o page.html
    same "$(cat out)" ""
    has page.html "NVIDIA H200 [replayed]"
    has page.html "B peak, 4814 GB/s"
    same "$(grep -c '<polyline' page.html) $(grep -c '<circle' page.html)" "2 3"
    has page.html "NVIDIA H200 [replayed] was not tuned at 2^10."
    has page.html "<h4>elems_per_thread</h4>"
    ! grep -E '<script|<link|src=|url\(|https?:|//@|\$[a-z_]+\$' page.html ||
        fail "the page is not self-contained, or not fully expanded"
    ok gridtune report vadd
    same "$(cat out)" "$(cat page.html)"
}

test_the_matrix_has_the_figures_worked_out_by_hand() {
    import_three_cards
    ok gridtune report
    same "$(sed -n 's/^<td class="[a-z]*">\([^<]*\)<\/td>$/\1/p' out | paste -sd,)" \
        "own,+50.0%,not tried,+100.0%,own,+25.0%,tie,fails,own,+20.0%,+10.0%,+5.0%"
    has out "No source is stored"
    lacks out "GB/s"
}

test_the_winners_source_is_shown_as_text() {
    map_script k.lua "c = a < b ? a : b; // </pre>"
    ok gridtune run k.lua --jobs 1
    ok gridtune report
    has out "c = a &#60; b ? a : b; // &#60;/pre&#62;"
    lacks out "[replayed"
}

test_each_definition_has_its_own_section() {
    import_three_cards
    PARAMETER=tile import_cache "Card D" 1000 1=0.1
    KERNEL=other import_cache "Card A" 1000 1=0.1
    ok gridtune report
    same "$(grep -c '<section' out)" 3
    ok gridtune report k
    same "$(grep -c '<section' out)" 2
}

test_names_stay_text() {
    import_awkward_names
    ok gridtune report
    lacks out "<script"
    has out "<h1>=k&#34;&#60;script&#62;,&#39; "
    has out "<h4>=p&#34;&#60;script&#62;,</h4>"
    has out 'title="=A&#34;&#60;script&#62;alert(1)&#60;/script&#62;,&#39; [imported, unverified]"'
    has out '@B &#38; $kernel$'
}

test_nothing_stored_writes_no_page() {
    expect 1 gridtune report -o page.html
    import_three_cards
    expect 1 gridtune report other -o page.html
    has err "no results for 'other'"
    [ ! -e page.html ] || fail "it wrote a page"
}

test_chromium_shows_it_on_a_phone() {
    local browser
    browser=$(command -v chromium || command -v chromium-browser) || skip "there is no Chromium"
    no_gpu
    replay_vadd h100 2^10,2^28
    import_awkward_names
    ok gridtune report -o page.html
    cp "$ROOT/tests/cli/reports/phone.html" .
    # Its sandbox does not start as root, as in a container. It can resolve no host.
    ok env -u LD_LIBRARY_PATH HOME="$PWD" timeout 60 "$browser" --headless --no-sandbox \
        --disable-gpu --disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND' \
        --user-data-dir="$PWD/profile" --allow-file-access-from-files --dump-dom \
        "file://$PWD/phone.html"
    has out "<output>scripts 0, fits true, plotted true, =k\"&lt;script&gt;,' "
}
