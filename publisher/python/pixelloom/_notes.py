"""The calls that send no weights: features, points and target."""

import ctypes
import math
from typing import Any, Literal, NamedTuple

import torch

from . import _core
from ._capture import Capture
from ._core import core
from ._devices import arrays_of, fetched, type_of

Kind = Literal["features", "points", "target"]


def as_tensor(values: Any) -> torch.Tensor:
    """From a tensor, an array, a table, a picture or a list. None is nothing, and in a flat list NaN."""
    if isinstance(values, torch.Tensor):
        return values.detach()
    if hasattr(values, "__array__") or hasattr(values, "__array_interface__"):
        import numpy as np

        array = np.asarray(values)
        # A copy, since PyTorch takes neither a reversed nor a read-only array, nor every type.
        return torch.from_numpy(array.astype(array.dtype if array.dtype in (np.uint8, np.float32) else float, "C"))
    if isinstance(values, (list, tuple)):
        values = [math.nan if value is None else value for value in values]
    return torch.as_tensor([] if values is None else values, dtype=torch.float64, device="cpu").detach()


def _dense(host: torch.Tensor) -> Any:
    sizes = (ctypes.c_int64 * host.dim())(*host.shape)
    return ctypes.byref(_core.Dense(host.data_ptr(), type_of(host), sizes, host.dim()))


class Note(NamedTuple):
    kind: Kind
    capture: Capture
    #: The values, then any labels.
    tensors: list[torch.Tensor]

    def deliver(self, watch: int) -> None:
        """Whatever writes the tensors must have finished."""
        hosts = [fetched(tensor) for tensor in self.tensors]
        if self.kind == "features":
            core.loom_features(watch, arrays_of(hosts))
        elif self.kind == "points":
            core.loom_points(watch, _dense(hosts[0]), _dense(hosts[1]) if len(hosts) > 1 else None)
        else:
            core.loom_target(watch, self.capture.network, _dense(hosts[0]))
