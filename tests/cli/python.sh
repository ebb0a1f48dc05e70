# The Python package. tests/gpu/apps.sh tries it with the real PyTorch and CuPy.
. "$ROOT/tests/gpu/apps/kernels.sh"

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
    ok python3 "$ROOT/tests/cli/python_client.py"
    GRIDTUNE_LIBRARY=$PWD/missing.so expect 1 python3 -c 'import gridtune; gridtune.Database()'
    has err "set GRIDTUNE_LIBRARY"
    STANDIN_DEVICES= expect 1 python3 -c 'import gridtune; gridtune.load("vadd")'
    has err NoGpuError
}

test_pip_installs_the_package_with_its_library() {
    use_python_package
    unset PYTHONPATH GRIDTUNE_LIBRARY
    python3 -m pip download -q --no-deps --retries 0 --timeout 10 -d wheels setuptools ||
        skip "pip cannot fetch setuptools here"
    mkdir source
    cp -R "$ROOT"/{Makefile,MANIFEST.in,pyproject.toml,setup.py,db,include,tuner} source
    lend_dependencies source/deps
    DEPS=deps CFLAGS=-O0 MAKEFLAGS=-j2 ok python3 -m pip install --no-compile --target site ./source
    rm -rf source
    [ -e site/gridtune/py.typed ] || fail "the package is not marked as typed"
    has site/gridtune-*.dist-info/METADATA "Version: $(gridtune --version | cut -d ' ' -f 2)"
    lacks site/gridtune-*.dist-info/WHEEL none-any
    tune_vadd
    PYTHONPATH=site ok python3 -c 'import gridtune; print(gridtune.query("vadd", 4096).grid)'
    has out "(16, 1, 1)"
}
