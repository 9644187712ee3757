"""A callback for Lightning: Trainer(callbacks=[LoomCallback()])."""

from __future__ import annotations

import importlib
import importlib.util
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import torch

from ._watch import Watch, watch

if TYPE_CHECKING:
    from lightning.pytorch import Callback, LightningModule, Trainer
else:
    # Lightning comes under two names, and each Trainer takes only callbacks of its own.
    _names = [
        name for name in ("lightning.pytorch", "pytorch_lightning") if importlib.util.find_spec(name.split(".")[0])
    ]
    Callback = type("Callback", tuple(importlib.import_module(name).Callback for name in _names), {})

_MOST_SCALARS = 64


class LoomCallback(Callback):
    """Publishes after training batches, with the loss and whatever the module logs.

    Args:
        model: What to watch, if not the LightningModule's own forward.
        every: Publish after every so many batches, and at the end.
        options: As for pixelloom.watch().
    """

    def __init__(self, model: Callable[..., Any] | None = None, *, every: int = 1, **options: Any) -> None:
        if every < 1:
            raise ValueError(f"`every` must be 1 or more, and is {every}")
        self._model = model
        self._every = every
        self._options = options
        self._loss: dict[str, Any] = {}
        self.watch = Watch()

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self.watch = watch(pl_module if self._model is None else self._model, **self._options)
        self._publish(trainer)

    def on_train_batch_end(
        self, trainer: Trainer, pl_module: LightningModule, outputs: Any, batch: Any, batch_idx: int
    ) -> None:
        loss = outputs.get("loss") if isinstance(outputs, Mapping) else outputs
        self._loss = {"loss": loss.detach()} if isinstance(loss, torch.Tensor) else {}
        if batch_idx % self._every == 0:
            self._publish(trainer)

    def on_train_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._publish(trainer)
        self.watch.close()

    def _publish(self, trainer: Trainer) -> None:
        # The callback_metrics property would first reduce metrics across ranks, and so wait for them.
        logged = trainer._logger_connector._callback_metrics
        scalars = [(name, value) for name, value in {**logged, **self._loss}.items() if name != "step"]
        self.watch.publish(trainer.global_step, **dict(scalars[-_MOST_SCALARS:]))
