# The Python package. tests/gpu/apps.sh tries it with the real PyTorch and CuPy.
. "$ROOT/tests/gpu/apps/wheel.sh"

test_the_package_queries_and_launches_uninstalled() {
    use_python_package
    for kernel in vadd saxpy halves sum weigh echo turn; do tune_$kernel; done
    tune_script twice <<'LUA'
return {
  name = "twice", template = "map", sizes = { 64 }, types = { T = { "f32", "f64" } },
  args = { inout("x", "T") }, body = "x *= 2;", space = { block_size = { 64, 128 } },
}
LUA
    ok gridtune pin twice --types T=f64 --config block_size=128
    ok gridtune pin twice --types T=f32 --config block_size=64
    # Python is not built for a sanitizer, and frees little at exit.
    [ -z "$SANITIZED" ] || export LD_PRELOAD=$(cc -print-file-name=libasan.so) ASAN_OPTIONS+=:detect_leaks=0
    ok python3 "$ROOT/tests/cli/runtime/python_client.py"
    GRIDTUNE_LIBRARY=$PWD/missing.so expect 1 python3 -c 'import gridtune; gridtune.Database()'
    has err "set GRIDTUNE_LIBRARY"
    STANDIN_DEVICES= expect 1 python3 -c 'import gridtune; gridtune.load("vadd")'
    has err NoGpuError
}

need_index() {
    python3 -m pip download -q --no-deps --retries 0 --timeout 10 -d wheels "$@" ||
        skip "pip cannot fetch $* here"
}

# So that pip only links.
lend_objects() {
    mkdir -p source/build/pip
    cp -Rp "$BUILD"/{obj,embed} source/build/pip
}

# The stand-in driver cannot run what the real NVRTC makes, so the launch has the stand-in's code.
test_pip_installs_a_tuner_that_needs_no_toolkit() {
    copy_sources
    need_index setuptools auditwheel 'nvidia-cuda-runtime>=13,<14'
    build_wheel
    make_venv
    pip_install "$(echo wheels/gridtune-*-cp310-abi3-*linux_*.whl)[cu13]"
    local site version
    site=$(echo "$PWD"/venv/lib/python*/site-packages) version=$(gridtune --version)
    ok ls "$site"/gridtune/{py.typed,examples/vadd.lua,lua/gridtune.lua,_inductor/hooks.py}
    has "$site/${version/ /-}.dist-info/entry_points.txt" "gridtune = gridtune:backend"
    ok ldd "$site"/gridtune/{gridtune,libgridtune.so}
    same "$(grep '=>' out | grep -vE "$site|lib(c|m|dl|pthread)\.so" || true)" ""
    ok venv/bin/python -m gridtune --version
    same "$(cat out)" "$version"

    STANDIN_DEVICES= expect 3 without_toolkit "$site" venv/bin/gridtune doctor --json
    same "$(json nvrtc_path) $(json headers)" \
        "$site/nvidia/cu13/lib/libnvrtc.so.13 $site/nvidia/cu13/include"
    STANDIN_DEVICES= ok without_toolkit "$site" venv/bin/gridtune check "$ROOT/tests/cli/generate/own/toolkit.lua" --budget 1
    STANDIN_DEVICES= ok without_toolkit "$site" venv/bin/gridtune run vadd.lua --replay vadd-h100.json \
        --sizes 2^20 --budget 2 --db replayed.db
    ok venv/bin/python -c 'import gridtune; print(gridtune.query("vadd", 2**20, db="replayed.db"))'
    has out "replayed=True"

    ok venv/bin/python -c 'import gridtune; gridtune.tune("saxpy.lua", sizes=[4096], budget=1)'
    ok venv/bin/python "$ROOT/tests/cli/runtime/python_client.py" Launches.test_map
}

# The library `extra` stands for one that was built by hand, and so has no package with a notice.
test_the_sdist_builds_a_manylinux_wheel_with_its_readme_and_notices() {
    command -v dpkg-query >/dev/null || skip "there is no dpkg, whose packages hold the notices"
    copy_sources
    need_index setuptools auditwheel
    make_venv
    pip_install -c "$ROOT/.ci/requirements.txt" setuptools auditwheel
    ok env -C source ../venv/bin/python -c 'from setuptools import build_meta; build_meta.build_sdist("..")'
    mv source checkout && mkdir source
    tar -xzf gridtune-*.tar.gz -C source --strip-components 1
    for folder in db include lua templates tuner; do
        ok diff -r -x __pycache__ -x '*.dist-info' -x '*.egg-info' {checkout,source}/$folder
    done
    lend_objects
    echo 'int extra(void) { return 1; }' | cc -x c -c - -o extra.o
    ar rcs libextra.a extra.o
    export LDFLAGS="-Wl,-u,extra $PWD/libextra.a"
    local build=(python3 -m pip --python venv/bin/python wheel -v --no-deps --no-build-isolation ./source)

    ok "${build[@]}" -w private
    has err "no manylinux tag, for lack of the licence notices $DEPS/root/notices/libextra.txt"
    ok ls private/gridtune-*-abi3-linux_*.whl
    echo "The terms of extra" >deps/root/notices/libextra.txt
    ok "${build[@]}" -w public
    rm -r checkout source deps

    ok venv/bin/python -m auditwheel show --json public/*.whl
    local tag
    tag=$(json overall_tag)
    [[ $tag = manylinux_* ]] || fail "auditwheel allows only $tag"
    ok ls public/gridtune-*-cp310-abi3-*"$tag"*.whl
    ok python3 -m zipfile -e public/*.whl .
    has gridtune-*.dist-info/WHEEL "Tag: cp310-abi3-$tag"
    has gridtune-*.dist-info/METADATA "Description-Content-Type: text/markdown"
    same "$(sed '1,/^$/d' gridtune-*.dist-info/METADATA)" "$(cat "$ROOT/README.md")"
    expect 1 grep -i '^licen[sc]e' <(sed '/^$/q' gridtune-*.dist-info/METADATA)
    has gridtune/licenses/libextra.txt "The terms of extra"
    has gridtune/licenses/libjansson.txt "Petri Lehtinen"
    has gridtune/licenses/liblua*.txt "PUC-Rio"
    has gridtune/licenses/libsqlite3.txt "public domain"
    has gridtune/licenses/libz.txt "Mark Adler"
}

test_pip_installs_a_checkout_as_editable() {
    copy_sources
    need_index setuptools auditwheel
    lend_objects
    make_venv
    pip_install -e source
    echo 'edited = True' >>source/tuner/runtime/python/gridtune/__init__.py
    PATH=$PWD/venv/bin:$PATH tune_vadd
    ok venv/bin/python -c 'import gridtune; print(gridtune.edited, gridtune.query("vadd", 4096).grid)'
    has out "True (16, 1, 1)"
}

test_the_command_is_the_program() {
    use_python_package
    [ -z "$SANITIZED" ] || skip "Python is not built for a sanitizer"
    expect 2 python3 -m gridtune rnu
    has err "did you mean 'run'"
    GRIDTUNE_PROGRAM=$PWD/missing expect 2 python3 -m gridtune doctor
    has err "cannot run $PWD/missing; set GRIDTUNE_PROGRAM"
}
