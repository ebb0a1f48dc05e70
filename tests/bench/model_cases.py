"""Public models with random weights, and the loss of a training step of each."""

import importlib
from collections.abc import Callable
from typing import Any, NamedTuple

import torch


class Model(NamedTuple):
    module: Any
    loss: Callable[[Any], Any]  # of the module, or of its compiled form


def language(
    device: str, kind: str, batch: int, length: int, head: str = "CausalLM", **config: Any
) -> Model:
    transformers = importlib.import_module("transformers")
    settings = getattr(transformers, f"{kind}Config")(use_cache=False, **config)
    with torch.device(device):
        module = getattr(transformers, f"AutoModelFor{head}").from_config(settings)
    words = torch.randint(min(settings.vocab_size, 30000), (batch, length), device=device)
    return Model(module, lambda run: run(input_ids=words, labels=words).loss)


def vision(device: str, name: str, batch: int, side: int, **config: Any) -> Model:
    layout = {"device": device, "memory_format": torch.channels_last}
    module = importlib.import_module("timm").create_model(name, **config).to(**layout)
    images = torch.randn(batch, 3, side, side).to(**layout)
    return Model(module, lambda run: run(images).float().square().mean())


LLAMA = {
    "hidden_size": 2048,
    "intermediate_size": 8192,
    "num_attention_heads": 32,
    "num_key_value_heads": 8,
}
TIMED: dict[str, Callable[[str], Model]] = {
    "gpt2": lambda on: language(on, "GPT2", 8, 1024, n_layer=4),
    "llama": lambda on: language(
        on, "Llama", 4, 1024, num_hidden_layers=2, vocab_size=128256, **LLAMA
    ),
    "resnet18": lambda on: vision(on, "resnet18", 256, 224),
    "convnext": lambda on: vision(on, "convnext_atto", 256, 224),
}


def tiny(kind: str, head: str = "CausalLM", **more: Any) -> Callable[[str], Model]:
    sizes = {"hidden_size": 64, "num_hidden_layers": 1, "num_attention_heads": 4, "vocab_size": 200}
    return lambda on: language(on, kind, 2, 16, head, pad_token_id=0, **sizes, **more)


def small(name: str, **config: Any) -> Callable[[str], Model]:
    return lambda on: vision(on, name, 4, 64, num_classes=10, **config)


GROUPED = {"intermediate_size": 96, "num_key_value_heads": 2}
CHECKED = {
    "gpt2": tiny("GPT2"),
    "llama": tiny("Llama", **GROUPED),
    "bert": tiny("Bert", "MaskedLM", intermediate_size=96),
    "gemma2": tiny("Gemma2", head_dim=16, **GROUPED),
    "qwen3": tiny("Qwen3", head_dim=16, **GROUPED),
    "neox": tiny("GPTNeoX", intermediate_size=96),
    "opt": tiny("OPT", ffn_dim=96, word_embed_proj_dim=64),
    "t5": tiny("T5", "Seq2SeqLM", d_ff=96, d_kv=16, num_decoder_layers=1, decoder_start_token_id=0),
    "resnet18": small("resnet18"),
    "convnext": small("convnext_atto", depths=(1, 1, 1, 1)),
    "vit": small("vit_tiny_patch16_224", img_size=64, depth=1),
    "swin": small(
        "swin_tiny_patch4_window7_224", img_size=64, window_size=4, depths=(2,), num_heads=(3,)
    ),
    "byobnet": small("test_byobnet"),
    "efficientnet": small("test_efficientnet"),
    "poolformer": small("poolformer_s12"),
}
