# The transformer in docs/examples.
. "$ROOT/tests/gpu/apps/kernels.sh"

test_any_a_transformer_trains_as_in_plain_pytorch() {
    local python=${TORCH_PYTHON:-python3}
    if [ "$ON_GPU" = 1 ]; then
        python=python3
        python3 -c "import importlib.util as u, sys; sys.exit(not u.find_spec('torch'))" || skip "Python has no torch"
    else
        "$python" -c 'import torch; torch.Tensor.__dlpack_c_exchange_api__' 2>/dev/null ||
            skip "$python has no PyTorch 2.11 or later; TORCH_PYTHON names another"
    fi
    [ -z "$SANITIZED" ] || skip "Python is not built for a sanitizer"
    use_python_package
    use_private_torch_caches
    # The example tunes these two in full, and a file here comes before the bundled one.
    for name in adamw clip_norm; do narrowed_to_lists $name >$name.lua; done
    export PYTHONPATH=$PYTHONPATH:$ROOT/docs/examples/transformer:$ROOT/tests/cli OMP_NUM_THREADS=1
    "$python" "$ROOT/tests/gpu/apps/torch_training.py" >log 2>&1 || fail "$(cat log)"
}
