"""A policy and value network as a player."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


class Network:
    """Your policy and value network, as a player. Alone it plays its likeliest legal move.

    Args:
        predict: Takes N × 3 × 8 × 8 float32: the mover's discs, the opponent's and the legal moves.
            Returns N × 64 logits from a1 = 0, and N values from -1 (the mover loses) to 1. They may
            be arrays or tensors. The logits of illegal moves are ignored.
    """

    def __init__(self, predict: Callable[[Floats], tuple[Any, Any]]) -> None:
        if not callable(predict):
            raise TypeError(f"a Network is made of a function of planes, not of {predict!r}")
        self.predict = predict
        self.name: str = getattr(predict, "__name__", type(predict).__name__)

    def _arrays(self, planes: Floats) -> tuple[Floats, Floats]:
        answer = self.predict(planes)
        if not isinstance(answer, tuple | list) or len(answer) != 2:
            raise TypeError(
                f"the network `{self.name}` returned {type(answer).__name__}, where a pair is "
                "expected: (logits, values)"
            )
        # Of a batch of one, `squeeze` leaves no first axis.
        return _floats(answer[0], 2), _floats(answer[1], 1)

    def __repr__(self) -> str:
        return f"<fliplab.Network {self.name!r}>"


def _floats(array: Any, axes: int) -> Floats:
    if hasattr(array, "detach"):
        # NumPy cannot read a tensor of PyTorch that has a gradient, is on a GPU or holds bfloat16.
        array = array.detach().cpu().float().numpy()
    return np.array(array, np.float32, order="C", ndmin=axes)
