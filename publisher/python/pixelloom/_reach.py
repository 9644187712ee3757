"""Finds what a callable refers to, without running it."""

import contextlib
import functools
import types
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import nn

_DEPTH = 4
_MOST_ITEMS = 64

#: A dict or a closure's cell, and a key or the cell's name.
Place = tuple[Any, Any]


def reader(holder: Any) -> Callable[[Any], Any]:
    """From a key to its value, in a dict or in a closure's cell."""
    return holder.get if isinstance(holder, dict) else lambda _key: holder.cell_contents


def _names_in(code: types.CodeType) -> set[str]:
    inner = (_names_in(constant) for constant in code.co_consts if isinstance(constant, types.CodeType))
    return set(code.co_names).union(*inner)


def _referents(thing: Any) -> Iterator[tuple[Place | None, Any]]:
    if isinstance(thing, nn.Module):
        # Its own code may read settings from a global or from an object that it holds.
        for module in thing.modules():
            if not isinstance(module, torch.jit.ScriptModule):
                yield None, type(module).forward
                yield from ((None, value) for key, value in vars(module).items() if not key.startswith("_"))
    elif isinstance(thing, types.MethodType):
        yield from ((None, thing.__self__), (None, thing.__func__))
    elif isinstance(thing, functools.partial):
        yield from ((None, item) for item in (thing.func, *thing.args, *thing.keywords.values()))
    elif isinstance(thing, types.FunctionType):
        yield from ((None, default) for default in thing.__defaults__ or ())
        for name, cell in zip(thing.__code__.co_freevars, thing.__closure__ or (), strict=True):
            with contextlib.suppress(ValueError):  # It is empty.
                yield (cell, name), cell.cell_contents
        # The globals of libraries hold no model of the user's.
        if "site-packages" not in thing.__code__.co_filename:
            scope = thing.__globals__
            yield from (((scope, name), scope[name]) for name in _names_in(thing.__code__) if name in scope)
    elif isinstance(thing, (list, tuple)):
        yield from ((None, item) for item in thing[:_MOST_ITEMS])
    elif not isinstance(thing, (type, types.ModuleType)):
        attributes = thing if isinstance(thing, dict) else getattr(thing, "__dict__", {})
        if len(attributes) <= 4 * _MOST_ITEMS:
            yield from (((attributes, key), value) for key, value in list(attributes.items()))


def reach(start: Any) -> tuple[list[nn.Module], list[Place]]:
    """The modules within a few steps of `start`, and the variables on the way."""
    modules: list[nn.Module] = []
    places: list[Place] = []
    seen = {id(start): start}
    frontier = [start]
    for _ in range(_DEPTH):
        frontier, current = [], frontier
        for thing in current:
            if isinstance(thing, nn.Module):
                modules.append(thing)
            found = list(_referents(thing))
            places += [place for place, _ in found if place is not None]
            frontier += [seen.setdefault(id(item), item) for _, item in found if id(item) not in seen]
    return modules + [thing for thing in frontier if isinstance(thing, nn.Module)], places
