"""Publishes numbers that are on a GPU, from a thread that waits in the trainer's place."""

import threading
import time

import torch

from . import _core
from ._capture import Capture
from ._core import core, encode
from ._devices import Fence, arrays_of, aside, to_host

Scalars = dict[str, float | torch.Tensor]


def publish_now(watch: int, capture: Capture, arrays: object, step: int, scalars: Scalars) -> None:
    values = (_core.Scalar * len(scalars))(*map(_core.Scalar, map(encode, scalars), scalars.values()))
    core.loom_publish(watch, capture.network, arrays, len(capture.spans), step, values, len(scalars))


class Parcel:
    """Queues one copy for each device and type, behind the trainer's own work."""

    def __init__(self, capture: Capture, step: int, scalars: Scalars) -> None:
        self._capture, self._step, self._scalars = capture, step, dict(scalars)
        self._pending = [name for name, value in scalars.items() if isinstance(value, torch.Tensor)]
        self._pieces = capture.spans + [
            value.reshape(1) for value in scalars.values() if isinstance(value, torch.Tensor)
        ]
        groups: dict[tuple[torch.device, torch.dtype], list[torch.Tensor]] = {}
        for piece in self._pieces:
            groups.setdefault((piece.device, piece.dtype), []).append(piece)
        self._copies = {key: torch.cat(group) for key, group in groups.items()}
        self.fences = [Fence(device) for device in {device for device, _ in groups}]

    def deliver(self, watch: int) -> None:
        rest = {}
        for key, copy in self._copies.items():
            with aside(copy.device, "fetching"):
                rest[key] = to_host(copy)
        hosts = []
        for piece in self._pieces:
            key = piece.device, piece.dtype
            host, rest[key] = rest[key].tensor_split([piece.numel()])
            hosts.append(host)
        leaves = len(self._capture.spans)
        self._scalars.update(zip(self._pending, map(float, hosts[leaves:]), strict=True))
        publish_now(watch, self._capture, arrays_of(hosts[:leaves]), self._step, self._scalars)


class Courier:
    """Delivers the newest parcel, and the last one always."""

    def __init__(self, watch: int) -> None:
        self._watch = watch
        self._changed = threading.Condition()
        self._waiting: Parcel | None = None
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="pixelloom", daemon=True)
        self._thread.start()

    def send(self, parcel: Parcel) -> None:
        with self._changed:
            self._waiting = parcel
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._closing.set()
            self._changed.notify()
        self._thread.join()

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._closing.is_set())
                parcel, self._waiting = self._waiting, None
            if parcel is None:
                return
            busy = 0.0
            try:
                for fence in parcel.fences:
                    fence.wait()
                start = time.perf_counter()
                parcel.deliver(self._watch)
                busy = time.perf_counter() - start
            except Exception as error:
                core.loom_watch_set_error(self._watch, encode(str(error)))
            del parcel
            # This thread competes for the interpreter, so it runs no more often than a screen can show.
            self._closing.wait(max(1 / 60, 10 * busy))
