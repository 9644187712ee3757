"""Names the tensors that a forward pass has used, as the model's state_dict does."""

import itertools

import torch

from ._model import Model
from ._reach import reader
from ._storages import Storages


def tensor_names(model: Model, storages: Storages) -> list[tuple[str, torch.Tensor]]:
    """If a callable uses several modules, each name starts with the variable that holds its module."""
    children = {id(child) for module in model.modules.values() for child in module.children()}
    used = {}
    for root in (module for key, module in model.modules.items() if key not in children):
        named = itertools.chain(root.named_parameters(), root.named_buffers())
        if tensors := [(name.replace("_orig_mod.", ""), tensor) for name, tensor in named if tensor in storages]:
            used[id(root)] = tensors
    if len(used) == 1:
        return used.popitem()[1]
    variables = {id(reader(holder)(key)): key for holder, key in reversed(model.places)}
    return [
        (f"{variables.get(root, f'module{number}')}.{name}", tensor)
        for number, (root, tensors) in enumerate(used.items())
        for name, tensor in tensors
    ]
