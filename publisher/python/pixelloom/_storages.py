"""Numbers the storages that a forward pass touches, and keeps them alive so that no address comes twice."""

import ctypes
from collections.abc import Sequence

import torch

from . import _core
from ._devices import type_of


class Storages:
    def __init__(self) -> None:
        self._numbers: dict[int, int] = {}
        self._storages: list[torch.UntypedStorage] = []
        self._twins: dict[int, torch.Tensor] = {}
        #: The first tensor that showed each storage, which is the parameter itself for one of the model's.
        self.owners: list[torch.Tensor] = []

    def __contains__(self, tensor: torch.Tensor) -> bool:
        return tensor.layout == torch.strided and tensor.untyped_storage()._cdata in self._numbers

    def _number(self, tensor: torch.Tensor) -> int:
        if tensor.layout != torch.strided or tensor.is_meta:
            raise _core.WatchError("sparse and meta tensors are not supported", _core.UNSUPPORTED)
        storage = tensor.untyped_storage()
        number = self._numbers.setdefault(storage._cdata, len(self._storages))
        if number == len(self._storages):
            self._storages.append(storage)
            self.owners.append(tensor)
        return number

    def describe(self, tensors: Sequence[torch.Tensor | None]) -> "ctypes.Array[_core.Tensor]":
        return (_core.Tensor * len(tensors))(*map(self._describe_one, tensors))

    def _describe_one(self, tensor: torch.Tensor | None) -> _core.Tensor:
        if tensor is None:
            return _core.Tensor(rank=-1)
        sizes, strides = tensor.shape[: _core.MAX_RANK], tensor.stride()[: _core.MAX_RANK]
        return _core.Tensor(
            self._number(tensor), tensor.storage_offset(), type_of(tensor), tensor.dim(), sizes, strides
        )

    def span(self, number: int, offset: int = 0, count: int | None = None) -> torch.Tensor:
        """Part or all of a storage, in one dimension."""
        owner = self.owners[number]
        whole = torch.empty(0, dtype=owner.dtype, device=owner.device).set_(self._storages[number])
        return whole if count is None else whole.narrow(0, offset, count)

    def twin(self, tensor: torch.Tensor) -> torch.Tensor:
        """The same view of a float64 copy of its storage."""
        number = self._number(tensor)
        if number not in self._twins:
            wide = torch.float64 if tensor.is_floating_point() else tensor.dtype
            self._twins[number] = self.span(number).to(wide, copy=True)
        return self._twins[number].as_strided(tensor.shape, tensor.stride(), tensor.storage_offset())

    def forget_twin(self, tensor: torch.Tensor) -> None:
        self._twins.pop(self._number(tensor), None)
