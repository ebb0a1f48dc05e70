# The Python package's extension: at exit, and with a PyTorch whose CPU tensors pass for a GPU's.
. "$ROOT/tests/gpu/apps/kernels.sh"

use_extension() {
    use_python_package
    export PYTHONPATH=$PYTHONPATH:$ROOT/tests/cli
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

test_pytorch_calls_and_operators_on_the_host() {
    local python=${TORCH_PYTHON:-python3}
    "$python" -c 'import torch; torch.Tensor.__dlpack_c_exchange_api__' 2>/dev/null ||
        skip "$python has no PyTorch 2.11 or later; TORCH_PYTHON names another"
    tune_for_torch --budget 1
    use_extension
    use_private_torch_caches
    for tests in torch_calls torch_ops; do
        "$python" "$ROOT/tests/gpu/apps/$tests.py" >log 2>&1 || fail "$(cat log)"
    done
}
