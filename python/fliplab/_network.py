"""A policy and value network as a player."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


class Network:
    """Your policy and value network, as a player. Alone it plays its likeliest legal move.

    Args:
        predict: Takes a NumPy array of N × 3 × 8 × 8 float32: the mover's discs, the opponent's and
            the legal moves. Returns N × 64 logits from a1 = 0, and N values from -1 (the mover
            loses) to 1. They may be arrays or tensors. The logits of illegal moves are ignored.
        name: What matches and ratings call it. The default is the name of `predict`.
    """

    def __init__(
        self, predict: Callable[[Floats], tuple[Any, Any]], name: str | None = None
    ) -> None:
        if not callable(predict):
            raise TypeError(f"a Network is made of a function of planes, not of {predict!r}")
        self.predict = predict
        self.name: str = name or str(getattr(predict, "__name__", type(predict).__name__))

    def _arrays(self, planes: Floats) -> tuple[Floats, Floats]:
        try:
            answer = self.predict(planes)
        except (TypeError, AttributeError) as error:
            error.add_note("A Network gets a NumPy array. For PyTorch, use `torch.from_numpy`.")
            raise
        is_sequence = isinstance(answer, tuple | list)
        if not is_sequence or len(answer) != 2:
            found = f"{len(answer)} items" if is_sequence else type(answer).__name__
            raise TypeError(
                f"the network `{self.name}` returned {found}, where a pair is expected: "
                "(logits, values)"
            )
        # Of a batch of one, `squeeze` leaves no first axis.
        logits, values = _floats(answer[0], 2), _floats(answer[1], 1)
        if logits.size == len(planes) < values.size:
            raise TypeError(f"the network `{self.name}` must return its logits before its values")
        return logits, values

    def __repr__(self) -> str:
        return f"<fliplab.Network {self.name!r}>"


def _floats(array: Any, axes: int) -> Floats:
    if hasattr(array, "detach"):
        # NumPy cannot read a tensor of PyTorch that has a gradient, is on a GPU or holds bfloat16.
        array = array.detach().cpu().float().numpy()
    return np.array(array, np.float32, order="C", ndmin=axes)
