"""Notices, in a few microseconds, that a model may no longer be the one that was traced."""

import numbers
import operator
import types
from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import nn

from ._model import Model
from ._reach import reader
from ._storages import Storages

#: Where a variable lives: the id of a dict or a cell, and the key.
Key = tuple[int, Any]

_SETTINGS = (numbers.Real, str, types.FunctionType, types.BuiltinFunctionType)


class Guards:
    """Remembers the modules, traced tensors and plain settings that the model could reach."""

    def __init__(self, model: Model, storages: Storages, leaves: Iterable[torch.Tensor], ignored: set[Key]) -> None:
        modules = [module for module in model.modules.values() if not isinstance(module, torch.jit.ScriptModule)]
        holders = [each for m in modules for each in (vars(m), m._parameters, m._buffers, m._modules)]
        places = model.places + [(holder, key) for holder in holders for key in holder if key != "training"]

        self._where: list[Key] = []
        self._readers: list[Callable[[Any], Any]] = []
        self._keys: list[Any] = []
        self._values: list[Any] = []
        tensors = {id(leaf): leaf for leaf in leaves}
        for where, holder in {(id(holder), key): holder for holder, key in places}.items():
            read = reader(holder)
            value = read(where[1])
            if isinstance(value, torch.Tensor) and value in storages:
                tensors[id(value)] = value
            elif not isinstance(value, nn.Module) and (not isinstance(value, _SETTINGS) or where in ignored):
                continue
            self._where.append(where)
            self._readers.append(read)
            self._keys.append(where[1])
            self._values.append(value)
        self._tensors = list(tensors.values())
        self._children = [module._modules for module in modules]
        self._layout = self._measure_layout()

    def _measure_layout(self) -> list[int]:
        return [*map(torch.Tensor.data_ptr, self._tensors), *map(len, self._children)]

    def hold(self) -> bool:
        now = map(operator.call, self._readers, self._keys)
        return all(map(operator.is_, now, self._values)) and self._measure_layout() == self._layout

    def changed_settings(self) -> set[Key]:
        """One that was set again to an equal value has not changed."""
        entries = zip(self._where, self._readers, self._values, strict=True)
        pairs = ((where, value, read(where[1])) for where, read, value in entries if isinstance(value, _SETTINGS))
        return {where for where, before, now in pairs if isinstance(now, _SETTINGS) and now != before}
