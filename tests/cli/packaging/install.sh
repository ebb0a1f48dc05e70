# make dist and make install, and what a user then does with the installed files.
. "$ROOT/tests/gpu/apps/kernels.sh"

# Builds the folder `source` into `prefix`, and deletes it with the libraries that it was built from.
install_source() {
    lend_dependencies source/deps
    ok make -C source -j2 install BUILD=build DEPS=deps CFLAGS=-O0 PREFIX="$PWD/prefix"
    rm -rf source
    PATH=$PWD/prefix/bin:$PATH
    same "$(command -v gridtune)" "$PWD/prefix/bin/gridtune"
    ok gridtune run vadd.lua --sizes 4096 --budget 2
    ok gridtune query vadd --n 4096 --json
    same "$(json match)" exact
    cp "$ROOT/tests/cli/client.h" .
    sed 's|"../client.h"|"client.h"|' "$ROOT/tests/cli/runtime/query_client.c" >query_client.c
}

answers() {
    ok "$1" show vadd 4096
    has out "exact exact from Stand-in GPU"
}

build_with_pkg_config() {
    export PKG_CONFIG_PATH=$PWD/prefix/lib/pkgconfig
    same "gridtune $(pkg-config --modversion gridtune)" "$(gridtune --version)"
    ok cc query_client.c $(pkg-config --cflags --libs gridtune) -pthread -ldl -o shared
    LD_LIBRARY_PATH=$PWD/prefix/lib answers ./shared
    ok cc query_client.c $(pkg-config --cflags --libs --static gridtune |
        sed 's/-lgridtune/-l:libgridtune.a/') -o static
    answers ./static
}

build_with_cmake() {
    cat >CMakeLists.txt <<'CMAKE'
cmake_minimum_required(VERSION 3.16)
project(application C)
find_package(gridtune 99 QUIET)
if(gridtune_FOUND)
  message(FATAL_ERROR "a version that is too old was accepted")
endif()
find_package(gridtune 0.1 REQUIRED)
file(WRITE "${CMAKE_BINARY_DIR}/version" "gridtune ${gridtune_VERSION}")
add_executable(shared query_client.c)
target_link_libraries(shared gridtune::gridtune pthread dl)
add_executable(static query_client.c)
target_link_libraries(static gridtune::static)
add_custom_target(header ALL gridtune::program export vadd -o vadd.cuh)
CMAKE
    ok cmake -B cmake -DCMAKE_PREFIX_PATH="$PWD/prefix"
    ok cmake --build cmake
    same "$(cat cmake/version)" "$(gridtune --version)"
    answers cmake/shared
    answers cmake/static
    has cmake/vadd.cuh "gridtune::vadd::launch"
}

need() { command -v "$1" >/dev/null || skip "there is no $1"; }

unpack_tarball() {
    ok make -C "$ROOT" dist BUILD="$PWD"
    mkdir source
    tar -xzf gridtune-*.tar.gz -C source --strip-components 1
}

test_the_tarball_installs_and_serves_pkg_config_and_cmake() {
    need pkg-config
    need cmake
    unpack_tarball
    install_source
    build_with_pkg_config
    build_with_cmake
}

# So a clone builds if the tarball does.
test_git_ignores_no_file_of_the_tarball() {
    need git
    [ -e "$ROOT/.git" ] || skip "this is not a git checkout"
    unpack_tarball
    find source -type f -printf '%P\n' >files
    has files Makefile
    expect 1 git -C "$ROOT" check-ignore $(cat files)
}

install_this_build() { ok sh "$ROOT/tuner/packaging/install.sh" "$BUILD" "$1" "$2" 1.2.3 1; }

test_a_staged_install_names_only_its_prefix() {
    install_this_build "$PWD/stage" "/opt/my tools"
    install_this_build "$PWD/stage" "/opt/my tools"
    same "$(ls stage) $(ls stage/opt)" "opt my tools"
    has "stage/opt/my tools/lib/pkgconfig/gridtune.pc" 'prefix=/opt/my\ tools'
    ok cmp "stage/opt/my tools/lib/libgridtune.so" "$BUILD/libgridtune.so"
    expect 1 grep -rIF -e "$PWD" -e "$BUILD" -e "$ROOT" stage
}

# finds CODE PREFIX [VERSION]: CMake exits with CODE, and what it finds are files.
finds() {
    rm -rf cmake
    cat >CMakeLists.txt <<CMAKE
cmake_minimum_required(VERSION 3.19)
project(application NONE)
find_package(gridtune ${3:-} REQUIRED PATHS "$PWD/$2" NO_DEFAULT_PATH)
get_target_property(include gridtune::gridtune INTERFACE_INCLUDE_DIRECTORIES)
file(SIZE "\${include}/gridtune.h" size)
foreach(target gridtune static program)
  get_target_property(location gridtune::\${target} IMPORTED_LOCATION)
  file(SIZE "\${location}" size)
endforeach()
CMAKE
    expect "$1" cmake -B cmake
}

test_cmake_finds_the_package_through_links() {
    need cmake
    install_this_build "" root/usr
    ln -s usr/lib root/lib
    finds 0 root
    mkdir disk prefix && ln -s ../disk prefix/lib
    install_this_build "" prefix
    finds 0 prefix
}

test_cmake_keeps_to_versions_and_ranges() {
    need cmake
    install_this_build "" prefix
    for version in "" 1 1.2 "1.2.3 EXACT" 1...1.2.3 "0.1...<2" 1.2.3...3; do
        finds 0 prefix "$version"
    done
    for version in 0.1 1.3 2 "1.2 EXACT" 1...1.2 "1...<1.2.3" 1.3...2; do
        finds 1 prefix "$version"
        has err "version: 1.2.3"
    done
}

built_trials() { sql_in cmake/gridtune.db 'SELECT count(DISTINCT variant_id) FROM trials'; }

test_cmake_tunes_what_has_changed_and_exports_no_other_targets_kernel() {
    need cmake
    install_this_build "" prefix
    echo 'return { name = "k", template = "map", sizes = { 64 }, args = { output("y", "f32") },
                   body = "y = " .. (options.term or 1) .. ";", space = { block_size = 64 } }' >k.lua
    cat >CMakeLists.txt <<'CMAKE'
cmake_minimum_required(VERSION 3.16)
project(application NONE)
find_package(gridtune REQUIRED)
gridtune_tune(one SCRIPT k.lua OPTIONS --budget 1)
gridtune_tune(other SCRIPT k.lua OPTIONS -D term=99)
add_dependencies(other one)
gridtune_export(first KERNELS k OUTPUT first.cuh TUNED one ALL)
gridtune_export(late KERNELS k OUTPUT late.cuh TUNED one other)
CMAKE
    ok cmake -B cmake -DCMAKE_PREFIX_PATH="$PWD/prefix"
    ok cmake --build cmake
    has cmake/first.cuh "y = 1;"
    sed -i 's/or 1/or 2/' k.lua
    ok cmake --build cmake
    has cmake/first.cuh "y = 2;"
    rm cmake/gridtune.db
    expect 2 cmake --build cmake --target late_export
    has err "Since the target one ran"
    [ ! -e cmake/late.cuh ] || fail "another target's kernel was exported"
}

test_cmake_tunes_and_exports_as_build_steps() {
    need cmake
    install_this_build "" prefix
    cp "$ROOT/lua/examples/vadd.lua" "my add.lua"
    cat >CMakeLists.txt <<'CMAKE'
cmake_minimum_required(VERSION 3.16)
project(application NONE)
find_package(gridtune REQUIRED)
gridtune_tune(tuned SCRIPT "my add.lua" OPTIONS --replay vadd-h100.json --sizes 1024 --budget 1)
gridtune_export(header KERNELS vadd OUTPUT include/vadd.cuh TUNED tuned ALL)
gridtune_export(winners FORMAT db OUTPUT winners.db TUNED tuned ALL)
CMAKE
    ok cmake -B cmake -DCMAKE_PREFIX_PATH="$PWD/prefix"
    ok cmake --build cmake
    has cmake/include/vadd.cuh "gridtune::vadd::launch"
    touch -d @0 cmake/include/vadd.cuh cmake/winners.db
    ok cmake --build cmake
    same "$(built_trials) $(stat -c %Y cmake/include/vadd.cuh cmake/winners.db | xargs)" "1 0 0"
    sed -i 's/--budget 1/--budget=2/' CMakeLists.txt
    ok cmake --build cmake
    ok cmake --build cmake
    same "$(built_trials)" 3
    ok cmake --build cmake --target winners_export
    ok gridtune query vadd --n 1024 --db cmake/winners.db
    ok cmake --build cmake --target clean
    ok gridtune query vadd --n 1024 --db cmake/gridtune.db
    echo 'gridtune_tune(other FILE x.lua)' >>CMakeLists.txt
    expect 1 cmake -B cmake
    has err "gridtune_tune does not take: FILE"
}

test_the_man_page_has_every_command_and_flag() {
    need groff
    install_this_build "" prefix
    ok groff -man -ww -Tascii -P-cbou -rLL=200n prefix/share/man/man1/gridtune.1
    same "$(cat err)" ""
    for words in "gridtune run SCRIPT" "gridtune export NAME" "--l2 cold|warm" "EXIT STATUS"; do
        has out "$words"
    done
    for command in $(gridtune --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'); do
        has out "gridtune $command"
        for flag in $(gridtune "$command" --help | grep -oE -- '--[a-z0-9]+'); do has out "$flag"; done
    done
}

offers() {
    COMP_WORDS=(gridtune "$@") COMP_CWORD=$#
    _gridtune gridtune "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    echo "${COMPREPLY[*]}"
}

test_completion_knows_commands_flags_and_scripts() {
    install_this_build "" prefix
    has prefix/share/gridtune/lua/gridtune.lua ---@meta
    . prefix/share/bash-completion/completions/gridtune
    touch vast.lua vast.txt
    same "$(offers qu)" query
    same "$(offers run --si)" --sizes
    same "$(offers query --si)" ""
    same "$(offers export -o)" -o
    same "$(offers run --l2 '')" "cold warm"
    same "$(offers run --db va)" ""
    same "$(offers run --json va)" "vast.lua vadd.lua"
}
