"""From the arguments of watch() to an open run of the core."""

import ctypes
import math
import numbers
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from . import _core
from ._core import WatchError, check, core, encode
from ._notes import as_tensor

#: A count, or for each input a name, (low, high), (name, low, high) or (name, low, high, base).
Inputs = int | Sequence[str | Sequence[Any]] | Mapping[str, Sequence[float]]


def _input(entry: Any) -> _core.Input:
    try:
        parts = [entry] if isinstance(entry, str) else list(entry)
        name = encode(parts.pop(0)) if parts and isinstance(parts[0], str) else None
        if len(parts) in (0, 2, 3):
            return _core.Input(name, *map(float, parts), *[math.nan] * (3 - len(parts)))
    except (TypeError, ValueError):
        pass
    raise WatchError(f"input {entry!r} is not a name, (low, high), (name, low, high) or (name, low, high, base)")


def parse_inputs(inputs: Inputs | None) -> list[_core.Input] | int | None:
    if inputs is None:
        return None
    if isinstance(inputs, (int, numbers.Integral)):
        if int(inputs) < 1:
            raise WatchError(f"a model cannot have {inputs} inputs")
        return int(inputs)
    if isinstance(inputs, Mapping):
        return [_input((name, *limits)) for name, limits in inputs.items()]
    return [_input(entry) for entry in ([inputs] if isinstance(inputs, str) else inputs)]


def parse_sample(sample: Any) -> torch.Tensor | None:
    if sample is None:
        return None
    table = as_tensor(sample).to("cpu", torch.float64)
    table = table.unsqueeze(1) if table.dim() == 1 else table
    if table.dim() != 2 or len(table) == 0:
        raise WatchError(f"the sample must be [N, inputs], and is {list(table.shape)}")
    return table.contiguous()


def parse_endpoint(endpoint: str | Sequence[str] | None) -> str:
    return endpoint if isinstance(endpoint, str) else ",".join(endpoint or ())


@dataclass
class Options:
    name: str
    inputs: list[_core.Input] | int | None
    outputs: Sequence[str]
    view: str
    sample: torch.Tensor | None
    endpoint: str

    def input_count(self) -> int | None:
        """None if only the model can tell."""
        if self.inputs is None:
            return None if self.sample is None else self.sample.shape[1]
        return self.inputs if isinstance(self.inputs, int) else len(self.inputs)

    def open(self, count: int) -> int:
        options = _core.Options(encode(self.name), encode(self.endpoint), encode(self.view), input_count=count)
        if isinstance(self.inputs, list):
            options.inputs = (_core.Input * count)(*self.inputs)
        options.outputs = (ctypes.c_char_p * len(self.outputs))(*map(encode, self.outputs))
        options.output_count = len(self.outputs)
        if self.sample is not None:
            if self.sample.shape[1] != count:
                raise WatchError(f"the sample has {self.sample.shape[1]} columns for {count} inputs")
            options.sample, options.sample_rows = self.sample.data_ptr(), len(self.sample)
        watch = ctypes.c_void_p()
        check(core.loom_watch_open(ctypes.byref(options), ctypes.byref(watch)))
        return watch.value or 0
