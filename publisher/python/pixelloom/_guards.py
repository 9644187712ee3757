"""Notices, in a few microseconds, that a model may no longer be the one that was traced."""

import numbers
import operator
from collections.abc import Iterable
from typing import Any

import torch
from torch import nn

from ._model import Model
from ._storages import Storages

#: Where a variable lives: the id of a dict or a cell, and the key.
Key = tuple[int, Any]


class _Cell:
    """Lets a closure's variable be read as a dict's is."""

    def __init__(self, cell: Any) -> None:
        self.cell = cell

    def get(self, _key: None) -> Any:
        return self.cell.cell_contents


class Guards:
    """Remembers the modules, traced tensors and plain numbers that the model could reach."""

    def __init__(self, model: Model, storages: Storages, leaves: Iterable[torch.Tensor], ignored: set[Key]) -> None:
        places = list(model.places)
        for module in model.modules.values():
            if not isinstance(module, torch.jit.ScriptModule):
                holders = (vars(module), module._parameters, module._buffers, module._modules)
                places += [(holder, key) for holder in holders for key in holder if key != "training"]

        self._where: list[Key] = []
        self._getters: list[Any] = []
        self._keys: list[Any] = []
        self._values: list[Any] = []
        self._tensors = list(leaves)
        for holder, key in places:
            getter = holder.get if key is not None or isinstance(holder, dict) else _Cell(holder).get
            value = getter(key)
            traced = isinstance(value, torch.Tensor) and value in storages
            if (
                traced
                or isinstance(value, nn.Module)
                or (isinstance(value, numbers.Real) and (id(holder), key) not in ignored)
            ):
                self._where.append((id(holder), key))
                self._getters.append(getter)
                self._keys.append(key)
                self._values.append(value)
            if traced and not any(value is tensor for tensor in self._tensors):
                self._tensors.append(value)
        self._addresses = [tensor.data_ptr() for tensor in self._tensors]

    def hold(self) -> bool:
        now = map(_call, self._getters, self._keys)
        return all(map(operator.is_, now, self._values)) and list(map(_address, self._tensors)) == self._addresses

    def changed_numbers(self) -> set[Key]:
        entries = zip(self._where, self._getters, self._keys, self._values, strict=True)
        return {where for where, get, key, value in entries if isinstance(value, numbers.Real) and get(key) != value}


_address = torch.Tensor.data_ptr
_call = operator.call
