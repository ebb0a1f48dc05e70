# The torch.compile back end. With no GPU, Triton's interpreter runs the other side of each node.
. "$ROOT/tests/cli/runtime/python_torch.sh"

use_inductor() {
    [ -z "$SANITIZED" ] || skip "Python is not built for a sanitizer"
    use_torch
    "$PYTHON" -c 'import importlib.util as u; assert u.find_spec("triton")' 2>/dev/null || skip "$PYTHON has no Triton"
}

nodes_translate() { # KIND
    use_inductor
    torch_python -m unittest "backend_nodes.$1"
}

test_any_pytorch_operations_translate() { nodes_translate Operations; }
test_any_pytorch_reductions_translate() { nodes_translate Reductions; }
test_any_pytorch_indices_translate() { nodes_translate Indexing; }

test_any_pytorch_models_run_through_the_back_end() {
    use_inductor
    torch_python -m unittest backend_models
}

test_any_pytorch_processes_share_one_tuning() {
    use_inductor
    torch_python -m backend_rerun plain
    for rank in 0 1; do (mkdir $rank && cd $rank && torch_python -m backend_rerun) & done
    wait
    same "$(cat 0/log 1/log | grep -o '. runs of the tuner, 1 nodes' | cut -c1 | sort | xargs)" "0 1"
    ok gridtune export --format db -o shipped.db
    GRIDTUNE_DB=$PWD/shipped.db GRIDTUNE_NVRTC=/nowhere torch_python -m backend_rerun
    has log "1 cached, 0 runs of the tuner, 1 nodes"
    torch_python -m backend_rerun plain
    has log "1 cached, 0 runs of the tuner, 0 nodes"
}
