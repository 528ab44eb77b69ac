"""Puts a file of weights into a module."""

from __future__ import annotations

import argparse
import contextlib
import io
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from .errors import ExportError, require

with contextlib.suppress(ImportError):  # A forest needs no PyTorch.
    import torch


def read_weights(file: Path) -> dict[str, Any]:
    with file.open("rb") as stream:
        is_safetensors = stream.read(9)[4:] == b"\0\0\0\0{"
    try:
        if is_safetensors:
            state = require("safetensors.torch").load_file(file)
        else:
            with getattr(torch.serialization, "safe_globals", lambda _: io.BytesIO())([argparse.Namespace]):
                state = torch.load(file, map_location="cpu", weights_only=True)
    except Exception as error:
        raise ExportError(
            f"{file}: It is damaged, or holds more than weights and would run code when loaded. If you trust "
            "it, load it in a function of your own and give that as the SOURCE."
        ) from error
    for key in ("state_dict", "model_state_dict", "model", "net"):
        if isinstance(state, Mapping) and isinstance(state.get(key), Mapping):
            state = state[key]
    if not isinstance(state, Mapping) or not state or not all(map(torch.is_tensor, state.values())):
        raise ExportError(
            f"{file}: It holds no state_dict. Save one with torch.save(model.state_dict(), FILE)."
        )
    return dict(state)


def with_weights(build: Callable[..., Any], file: Path, resizable: bool) -> Any:
    """With a resizable architecture, the number of classes follows the weights."""
    state, module = read_weights(file), build()
    wanted = module.state_dict()
    for prefix in ("module.", "_orig_mod.", "model.", "module."):
        if all(key.startswith(prefix) for key in state) and not state.keys() <= wanted.keys():
            state = {key[len(prefix) :]: value for key, value in state.items()}
    rows = {len(value) for key, value in state.items() if key in wanted and value.shape != wanted[key].shape}
    if resizable and len(rows) == 1:
        module = build(num_classes=rows.pop())
    try:
        module.load_state_dict(state)
    except RuntimeError as error:
        detail = " ".join(str(error).split("\n", 1)[-1].split())[:300]
        raise ExportError(f"{file}: The weights are for another network. {detail}") from error
    return module
