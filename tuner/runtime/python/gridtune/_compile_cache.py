"""Keeps torch.compile's caches from serving code that was made for another operator.

They know an operator only by its name. Yet compiled code depends on the types and shapes of its
outputs, and on its backward. So whatever the compiler learns of those goes into the caches' tag.
"""

from __future__ import annotations

import hashlib
import importlib
import re
import sys
import threading
from collections.abc import Callable, Sequence
from typing import Any

FACTS: dict[str, None] = {}  # those of the graph that is being compiled come last
LOCK = threading.Lock()


def dynamo_is_trying() -> bool:
    """It runs each call on fake tensors, and looks into the caches only afterwards."""
    dynamo = sys.modules.get("torch._dynamo.utils")
    return dynamo is not None and dynamo.get_current_node() is not None


def add_to_key(*fact: object) -> None:
    """Later stages, which a warm cache skips, leave the order alone. The user's tag stays."""
    config: Any = importlib.import_module("torch.compiler.config")
    with LOCK:
        if dynamo_is_trying():
            FACTS.pop(repr(fact), None)
        FACTS.setdefault(repr(fact))
        digest = hashlib.sha256(repr(FACTS).encode()).hexdigest()
        own = re.sub(r"\+gridtune-[0-9a-f]{64}", "", config.cache_key_tag)
        config.cache_key_tag = f"{own}+gridtune-{digest}"


def traced(torch: Any, function: Callable[..., Any], values: Sequence[Any]) -> object:
    """What it does to fake tensors, which covers every closure, global and helper that it uses."""
    make_fx = importlib.import_module("torch.fx.experimental.proxy_tensor").make_fx
    shapes = torch._guards.detect_fake_mode(values).shape_env
    try:
        with torch.no_grad(), shapes.ignore_fresh_unbacked_symbols():
            graph = make_fx(lambda *given: function(*given))(*values)
    except Exception as error:  # the compiler will meet it too, if it needs this backward
        return type(error)
    with torch.utils._python_dispatch._disable_current_modes():
        constants = [getattr(graph, node.target) for node in graph.graph.find_nodes(op="get_attr")]
        return graph.code, [
            (value.dtype, value.device, value.tolist()) if type(value) is torch.Tensor else value
            for value in constants
        ]
