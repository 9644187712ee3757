"""A module or a callable, run for inference and left as it was found."""

import contextlib
import inspect
import random
import sys
import threading
import types
import warnings
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import torch
from torch import nn

from ._core import UNSUPPORTED, WatchError
from ._reach import Place, reach

_PARALLEL = (nn.parallel.DistributedDataParallel, nn.DataParallel)


def _flatten(output: Any) -> list[torch.Tensor]:
    if isinstance(output, torch.Tensor):
        return [output]
    if isinstance(output, torch.distributions.Distribution):
        return [output.probs if isinstance(output, torch.distributions.Categorical) else output.mean]
    if isinstance(output, (tuple, list, Mapping)):
        items = output.values() if isinstance(output, Mapping) else output
        return [tensor for item in items if item is not None for tensor in _flatten(item)]
    raise WatchError(f"the model returns a {type(output).__name__}, where tensors are needed", UNSUPPORTED)


def _restore(now: dict[str, Any], before: dict[str, Any]) -> None:
    now.update(before)
    for key in now.keys() - before.keys():
        del now[key]


@contextlib.contextmanager
def _random_states_kept() -> Iterator[None]:
    """PyTorch's generators need no keeping, since a random op is refused before it runs."""
    # Putting a state back would make another thread, such as one that prepares batches, draw twice.
    if any(thread.name != "pixelloom" for thread in threading.enumerate() if thread is not threading.current_thread()):
        yield
        return
    numpy_random = sys.modules.get("numpy.random")
    python_state, numpy_state = random.getstate(), numpy_random and numpy_random.get_state()
    try:
        yield
    finally:
        random.setstate(python_state)
        if numpy_random:
            numpy_random.set_state(numpy_state)


class Model:
    def __init__(self, model: Callable[..., Any]) -> None:
        if not callable(model):
            hint = "; watch its .policy" if hasattr(model, "policy") else ""
            raise WatchError(f"a {type(model).__name__} is neither a module nor a callable{hint}")
        self._model = model
        self._keywords: dict[str, Any] = {}
        # A reinforcement-learning policy samples its action unless it is told not to.
        with contextlib.suppress(TypeError, ValueError):
            if "deterministic" in inspect.signature(getattr(model, "forward", model)).parameters:
                self._keywords = {"deterministic": True}
        #: The modules of the last pass, by id, and the variables that lead to them.
        self.modules: dict[int, nn.Module] = {}
        self.places: list[Place] = []

    def __call__(self, points: torch.Tensor) -> list[torch.Tensor]:
        return _flatten(self._model(points, **self._keywords))

    def first_matrix(self) -> torch.Tensor | None:
        """The first weight matrix, which suggests the number, type and device of the inputs."""
        parameters = (parameter for module in reach(self._model)[0] for parameter in module.parameters())
        return next((p for p in parameters if not nn.parameter.is_lazy(p) and p.dim() >= 2), None)

    @contextlib.contextmanager
    def for_inference(self) -> Iterator[None]:
        with contextlib.ExitStack() as undo:
            roots, self.places = reach(self._model)
            self.modules = {}
            for root in roots:
                self._enter(root, undo)
            if not isinstance(self._model, nn.Module):
                self._enter_modules_as_they_run(undo)
            if "torch._dynamo" in sys.modules:
                undo.enter_context(torch.compiler.set_stance("force_eager"))
            # Their checks of arguments branch on data.
            distribution = torch.distributions.Distribution
            undo.callback(distribution.set_default_validate_args, distribution._validate_args)
            distribution.set_default_validate_args(False)
            undo.enter_context(_random_states_kept())
            yield

    def _enter(self, root: nn.Module, undo: contextlib.ExitStack) -> None:
        """Sets flags directly, because an overridden train() may do more, such as merging weights."""
        for module in root.modules():
            if id(module) in self.modules:
                continue
            self.modules[id(module)] = module
            if isinstance(module, nn.modules.lazy.LazyModuleMixin) and module.has_uninitialized_params():
                raise WatchError(f"{type(module).__name__} has no weights yet; run the model once first", UNSUPPORTED)
            if isinstance(module, torch.jit.ScriptModule):
                undo.callback(setattr, module, "training", module.training)
            else:
                for attributes in (vars(module), module._parameters, module._buffers):
                    undo.callback(_restore, attributes, dict(attributes))
            module.training = False
            if isinstance(module, _PARALLEL):  # Its own forward would wait for the other ranks.
                vars(module)["forward"] = module.module

    def _enter_modules_as_they_run(self, undo: contextlib.ExitStack) -> None:
        thread = threading.get_ident()

        def hook(module: nn.Module, _args: Any) -> None:
            if threading.get_ident() == thread and id(module) not in self.modules:
                self._enter(module, undo)

        undo.enter_context(nn.modules.module.register_module_forward_pre_hook(hook))
        if "torch._dynamo" in sys.modules:
            undo.enter_context(warnings.catch_warnings())
            warnings.filterwarnings("ignore", ".*global hooks on modules")

    def locate(self, trace: types.TracebackType | None) -> str:
        """Names the innermost module that was running."""
        running = []
        while trace is not None:
            if isinstance(owner := trace.tb_frame.f_locals.get("self"), nn.Module):
                running.append(owner)
            trace = trace.tb_next
        if not running:
            return ""
        names = {id(module): name for name, module in running[0].named_modules()}
        name, kind = names.get(id(running[-1])), type(running[-1]).__name__
        return f"in module '{name}' ({kind}): " if name else f"in {kind}: "
