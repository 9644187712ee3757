"""Traces a model, and checks each new graph against the model's own forward pass."""

import contextlib
import ctypes
import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import torch

from . import _core
from ._bundle import Bundler
from ._core import WatchError, check, core
from ._devices import Fence, arrays_of, aside, to_host
from ._guards import Guards, Key
from ._model import Model
from ._names import tensor_names
from ._recorder import Recorder
from ._storages import Storages


class InputType(NamedTuple):
    dtype: torch.dtype
    device: torch.device


class Capture:
    """A traced network, and the model's memory that holds its weights."""

    guards: Guards

    def __init__(
        self, network: ctypes.c_void_p, storages: Storages, kind: InputType, earlier: "Capture | None"
    ) -> None:
        self.network = network
        self.input_type = kind
        self.change: int = core.loom_network_compare(network, earlier and earlier.network)
        self.is_volatile = bool(core.loom_network_is_volatile(network))
        pointer = ctypes.POINTER(_core.Leaf)()
        leaves = pointer[: core.loom_network_leaves(network, ctypes.byref(pointer))]
        self.owners = [storages.owners[leaf.storage] for leaf in leaves]
        self.spans = [storages.span(leaf.storage, leaf.offset, leaf.count) for leaf in leaves]
        #: None unless every leaf is in host memory.
        self.arrays = arrays_of(self.spans) if all(span.is_cpu for span in self.spans) else None

    @functools.cached_property
    def bundler(self) -> Bundler:
        return Bundler(self.spans)

    def __del__(self, free: Callable[[Any], None] = core.loom_network_free) -> None:
        free(self.network)


class Tracer:
    def __init__(self, watch: int, model: Model, inputs: int) -> None:
        self._watch = watch
        self._model = model
        self._inputs = inputs
        self._other_type: InputType | None = None
        #: Settings that have changed without changing the function, such as step counters.
        self._idle_settings: set[Key] = set()

    def capture(self, kind: InputType, earlier: Capture | None) -> Capture:
        """If the input's type or device turns out not to be the model's, it tries again with that."""
        for _ in range(2):
            try:
                return self._attempt(kind, earlier)
            except WatchError as error:
                if error.status != _core.FAILED or self._other_type is None:
                    raise
                kind = self._other_type
        return self._attempt(kind, earlier)

    def _attempt(self, kind: InputType, earlier: Capture | None) -> Capture:
        with contextlib.ExitStack() as stack:
            stack.enter_context(torch.inference_mode(False))
            stack.enter_context(torch.no_grad())
            for device_type in {"cpu", kind.device.type}:
                stack.enter_context(torch.autocast(device_type, enabled=False))
            # Beside the trainer's stream, unless constants will be worked out from weights that it is still writing.
            if earlier is not None and not earlier.is_volatile:
                stack.enter_context(aside(kind.device, "tracing"))
            stack.enter_context(self._model.for_inference())

            recorder = Recorder(self._watch, self._probe(_core.TRACE_ROWS, kind), in_float64=False)
            outputs = self._run(recorder)
            network = recorder.finish(outputs, tensor_names(self._model, recorder.storages))
            capture = Capture(network, recorder.storages, kind, earlier)
            if capture.change == _core.NEW_GRAPH:
                self._verify(capture)
            Fence(kind.device).wait()

        if earlier is not None and capture.change == _core.SAME:
            self._idle_settings |= earlier.guards.changed_settings()
        capture.guards = Guards(self._model, recorder.storages, capture.owners, self._idle_settings)
        return capture

    def _probe(self, rows: int, kind: InputType) -> torch.Tensor:
        points = torch.empty(rows, self._inputs, dtype=torch.float64, device="cpu")
        check(core.loom_watch_probe(self._watch, rows, points.data_ptr()))
        points = points.to(kind.dtype)
        return (points.pin_memory() if kind.device.type == "cuda" else points).to(kind.device, non_blocking=True)

    def _run(self, recorder: Recorder) -> list[torch.Tensor]:
        try:
            outputs = recorder.run(self._model)
        except Exception as error:
            unlike = recorder.unlike_input
            self._other_type = None if unlike is None else InputType(unlike.dtype, unlike.device)
            place = self._model.locate(error.__traceback__)
            if isinstance(cause := recorder.refusal or error, WatchError):
                raise WatchError(place + str(cause), cause.status) from None
            raise WatchError(f"{place}forward failed on {self._inputs} inputs: {error}", _core.FAILED) from error
        if recorder.refusal:
            raise recorder.refusal
        return outputs

    def _verify(self, capture: Capture) -> None:
        rows = _core.CHECK_ROWS
        probe = self._probe(rows, capture.input_type)
        points = to_host(probe).to(torch.float64, copy=True)
        recorder = Recorder(self._watch, probe, in_float64=True)
        results = self._run(recorder)
        if any(result.shape[:1] != (rows,) for result in results):
            raise WatchError("an output does not have one row for each point", _core.UNSUPPORTED)
        twin = recorder.storages.twin
        outputs = torch.cat([to_host(twin(result)).double().reshape(rows, -1) for result in results], 1)
        # The twins are the very weights that the pass used, even if the trainer has moved on.
        weights = [to_host(twin(span)) for span in capture.spans]
        check(
            core.loom_network_check(
                capture.network,
                arrays_of(weights),
                len(weights),
                points.data_ptr(),
                outputs.data_ptr(),
                outputs.numel(),
            )
        )
