"""Shows, live, the function that a small PyTorch network computes.

view = pixelloom.watch(model)
view.publish(step=step, loss=loss)
"""

from typing import TYPE_CHECKING, Any

from ._core import Outcome, WatchError
from ._renderer import show

if TYPE_CHECKING:
    from ._watch import Watch, watch

__all__ = ["Outcome", "Watch", "WatchError", "show", "watch"]


def __getattr__(name: str) -> Any:
    # Imported late, so that the renderer runs where PyTorch is not installed.
    if name in ("Watch", "watch"):
        from . import _watch

        return getattr(_watch, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
