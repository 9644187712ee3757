"""Keeps the first broken weights and those before them on their device, with no need to ask it anything."""

import math
from typing import NamedTuple

import torch

_FLOAT32_MAX = torch.finfo(torch.float32).max


class Kept(NamedTuple):
    #: This publish's copies, if it turns out to be the first broken one or the one before.
    copies: list[torch.Tensor]
    #: One boolean: whether all were finite up to this one.
    finite: torch.Tensor


class Latch:
    """Publishes take turns at two slots, and the device stops writing once either holds a NaN or an infinity."""

    _finite: torch.Tensor

    def __init__(self) -> None:
        self._layout: list[tuple[torch.device, torch.dtype, int]] = []
        #: For each copy of floating-point numbers, its two slots end to end.
        self._pairs: list[torch.Tensor] = []
        self._turns: list[list[torch.Tensor]] = []

    def keep(self, copies: list[torch.Tensor]) -> Kept | None:
        """None if they cannot break, or lie on several devices."""
        if (layout := [(copy.device, copy.dtype, copy.numel()) for copy in copies]) != self._layout:
            self._make_room(copies)
            self._layout = layout
        if not self._pairs:
            return None
        self._turns.reverse()
        for copy, slot in zip(copies, self._turns[0], strict=True):
            torch.where(self._finite, copy, slot, out=slot)
        for pair in self._pairs:
            peak = torch.linalg.vector_norm(pair, math.inf, 0, keepdim=True)
            finite = peak <= _FLOAT32_MAX if pair.dtype == torch.float64 else peak < math.inf  # As they travel.
            self._finite = finite if pair is self._pairs[0] else self._finite & finite
        return Kept(self._turns[0], self._finite)

    def _make_room(self, copies: list[torch.Tensor]) -> None:
        self._pairs, self._turns = [], []
        if len({copy.device for copy in copies}) != 1:
            return
        with torch.inference_mode(False):  # So that they can be written outside it.
            pairs = [torch.zeros(2 * copy.numel(), dtype=copy.dtype, device=copy.device) for copy in copies]
            self._turns = [[pair.view(2, -1)[turn] for pair in pairs] for turn in range(2)]
            self._pairs = [pair for pair in pairs if pair.is_floating_point()]
            self._finite = torch.ones(1, dtype=torch.bool, device=copies[0].device)
