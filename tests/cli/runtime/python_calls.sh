# The Python package's extension: at exit, when it is missing, and when a later Python built it.
. "$ROOT/tests/gpu/apps/kernels.sh"

use_extension() {
    use_python_package
    export PYTHONPATH=$PYTHONPATH:$ROOT/tests/cli/runtime
    # Python is not built for a sanitizer, and frees little at exit.
    [ -z "$SANITIZED" ] || export LD_PRELOAD=$(cc -print-file-name=libasan.so) ASAN_OPTIONS+=:detect_leaks=0
}

test_python_exits_while_daemon_threads_query_and_launch() {
    tune_vadd
    use_extension
    cat >daemons.py <<'PYTHON'
import threading, time
import gridtune
from python_mocks import Foreign

db = gridtune.Database()
vadd = db.load("vadd")
def query():
    while True: db.query("vadd", 5000)
def launch():
    a, c = Foreign([1] * 4096), Foreign([0] * 4096)
    while True: vadd(a, a, c)
# The stand-in runs only one launch at a time.
for work in (query, query, query, launch): threading.Thread(target=work, daemon=True).start()
time.sleep(0.05)
PYTHON
    for _ in $(seq 10); do
        ok python3 daemons.py
        same "$(cat err)" ""
    done
}

test_queries_need_no_extension_and_a_load_says_how_to_build_it() {
    tune_vadd
    use_extension
    mkdir -p bare/gridtune
    cp "$ROOT"/tuner/runtime/python/gridtune/*.py bare/gridtune
    cp "$BUILD/libgridtune.so" bare
    export PYTHONPATH=bare GRIDTUNE_LIBRARY=bare/libgridtune.so
    ok python3 -S -c 'import gridtune; gridtune.query("vadd", 1)'
    expect 1 python3 -S -c 'import gridtune; gridtune.load("vadd")'
    has err "make python"
}

test_an_extension_that_a_later_python_built_keeps_its_references_to_none() {
    tune_vadd
    use_extension
    mkdir later python
    cat >later/Python.h <<'C'
#include_next <Python.h>
#undef Py_RETURN_NONE
#define Py_RETURN_NONE return Py_None /* as from 3.12 on */
C
    ok cc -shared -fPIC -DPy_LIMITED_API=0x030A0000 -I"$ROOT/include" -Ilater \
        -I"$(python3 -c 'import sysconfig; print(sysconfig.get_path("include"))')" \
        "$ROOT"/tuner/runtime/python/call/*.c -o python/_call.abi3.so
    cp "$BUILD/libgridtune.so" .
    GRIDTUNE_LIBRARY=./libgridtune.so ok python3 -c 'import gridtune, sys
vadd = gridtune.load("vadd")
before = sys.getrefcount(None)
for _ in range(1000): vadd.close()
print(before - sys.getrefcount(None) < 100)'
    same "$(cat out)" True
}
