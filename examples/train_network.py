"""Trains a policy and value network for Othello from nothing, and rates it as it learns.

The network plays itself with a small tree search. It then learns to predict the moves that the
search preferred and how the games went, which makes the next search stronger. It needs PyTorch.
"""

import argparse
import collections
import itertools
import time
from typing import Any

import fliplab
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

SIMULATIONS_IN_TRAINING = 8
SIMULATIONS_IN_PLAY = 64
ROUNDS_REMEMBERED = 4
LEARNING_RATE = 1e-3
VALUE_WEIGHT = 3
RATINGS = 5
OPPONENTS = ["engine:2,exact=0,epsilon=0.12", "engine:2,exact=0"]


class Model(nn.Module):  # type: ignore[misc, unused-ignore]  # mypy may not have PyTorch.
    """Two hidden layers on the planes, and on a learned vector for each row and column."""

    def __init__(self) -> None:
        super().__init__()
        self.patterns = nn.Embedding.from_pretrained(torch.zeros(4 * 3**8, 8), freeze=False)
        hidden = [nn.Linear(3 * 64 + 16 * 8, 256), nn.ReLU(), nn.Linear(256, 128), nn.ReLU()]
        self.layers = nn.Sequential(*hidden, nn.Linear(128, 64 + 1))

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        # A line is read as a number in base 3. Each distance from the edge has its own vectors.
        discs = planes[:, 0] + 2 * planes[:, 1]
        lines = torch.cat([discs, discs.mT], dim=1) @ 3.0 ** torch.arange(8)
        lines += 3**8 * torch.tensor([0, 1, 2, 3, 3, 2, 1, 0] * 2)

        # A pattern is seldom met, and the factor makes it learn that much faster.
        vectors = 10 * self.patterns(lines.long())
        outputs = self.layers(torch.cat([planes.flatten(1), vectors.flatten(1)], dim=1))
        return outputs[:, :64], outputs[:, 64].tanh()


def as_player(model: Model, simulations: int) -> fliplab.Search:
    def network(planes: NDArray[np.float32]) -> Any:
        with torch.inference_mode():
            return model(torch.from_numpy(planes))

    return fliplab.mcts(fliplab.Network(network), simulations)


def loss(model: Model, batch: fliplab.Batch) -> Tensor:
    planes, policy, value = map(torch.from_numpy, [batch.planes, batch.policy, batch.value])
    logits, values = model(planes)
    illegal = planes[:, 2].flatten(1) == 0
    policy_loss = nn.functional.cross_entropy(logits.masked_fill(illegal, -1e4), policy)
    return policy_loss + VALUE_WEIGHT * nn.functional.mse_loss(values, value)


def train(model: Model, minutes: float, games: int) -> None:
    optimiser = torch.optim.AdamW(model.parameters(), LEARNING_RATE, fused=True)
    learner = as_player(model, SIMULATIONS_IN_TRAINING)
    recent: collections.deque[fliplab.Games] = collections.deque(maxlen=ROUNDS_REMEMBERED)
    started, rated = time.monotonic(), 0

    for seed in itertools.count(1):
        # Left to itself, the network soon plays only a few openings, and stops getting better.
        played = fliplab.selfplay(
            games, black=learner, white=learner, targets=True, random_plies=8, seed=seed
        )
        recent.append(played)
        for batch in fliplab.batches(recent, size=512, augment=True, seed=seed, bootstrap=0.1):
            optimiser.zero_grad()
            loss(model, batch).backward()
            optimiser.step()

        # The rate of learning falls to 0 as the time runs out.
        done = min((time.monotonic() - started) / (60 * minutes), 1)
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - done)
        if int(done * RATINGS) > rated:
            rated = int(done * RATINGS)
            rating = fliplab.rate(as_player(model, SIMULATIONS_IN_PLAY), within=60)
            print(f"After {seed * games:,} games, {rating}", flush=True)
        if done == 1:
            return


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=14.5, help="of training (14.5)")
    parser.add_argument("--games", type=int, default=1000, help="of each round and match (1000)")
    parser.add_argument("--to", default="network.pt", help="the file of the weights (network.pt)")
    arguments = parser.parse_args()

    torch.manual_seed(1)
    model = Model()
    train(model, arguments.minutes, arguments.games)
    torch.save(model.state_dict(), arguments.to)

    for opponent in OPPONENTS:
        print(fliplab.match(as_player(model, SIMULATIONS_IN_PLAY), opponent, games=arguments.games))


if __name__ == "__main__":
    main()
