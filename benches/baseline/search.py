"""Searches games of Othello on one core with a peer, and prints the simulations a second.

usage: search.py pgx|spiel GAMES SIMULATIONS

OpenSpiel's search, in C++, values a leaf by a random playout, as fliplab's does. mctx has no
playouts, so it gets a constant value and a flat policy, which cost nothing.
"""

import os
import sys
import time
from typing import Any

MOVES = 50


def pgx_with_mctx(games: int, simulations: int) -> float:
    import jax
    import jax.numpy as jnp
    import mctx
    import pgx

    othello, zeros = pgx.make("othello"), jnp.zeros(games)

    def logits(states: Any) -> Any:
        return jnp.where(states.legal_action_mask, 0.0, -1e9)

    def expand(_parameters: Any, _key: Any, actions: Any, states: Any) -> Any:
        after = jax.vmap(othello.step)(states, actions)
        return mctx.RecurrentFnOutput(
            reward=after.rewards[jnp.arange(games), states.current_player],
            discount=jnp.where(after.terminated, 0.0, -1.0),
            prior_logits=logits(after),
            value=zeros,
        ), after

    def search_and_move(key: Any, states: Any) -> Any:
        root = mctx.RootFnOutput(prior_logits=logits(states), value=zeros, embedding=states)
        illegal = ~states.legal_action_mask
        found = mctx.gumbel_muzero_policy(None, key, root, expand, simulations, illegal)
        return jax.vmap(othello.step)(states, found.action)

    move = jax.jit(search_and_move)
    states = jax.vmap(othello.init)(jax.random.split(jax.random.key(0), games))
    keys = list(jax.random.split(jax.random.key(1), MOVES))
    jax.block_until_ready(move(keys[0], states))  # Compiling is not timed.

    started = time.perf_counter()
    for key in keys:
        states = move(key, states)
    jax.block_until_ready(states)
    return games * MOVES * simulations / (time.perf_counter() - started)


def open_spiel(games: int, simulations: int) -> float:
    import pyspiel

    othello, playouts = pyspiel.load_game("othello"), pyspiel.RandomRolloutEvaluator(1, 1)
    bot = pyspiel.MCTSBot(othello, playouts, 2.0, simulations, 1000, False, 1, False)
    started, searches = time.perf_counter(), 0
    for _ in range(games):
        state = othello.new_initial_state()
        while len(state.history()) < MOVES and not state.is_terminal():
            state.apply_action(bot.step(state))
            searches += 1
    return searches * simulations / (time.perf_counter() - started)


if __name__ == "__main__":
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    peer = {"pgx": pgx_with_mctx, "spiel": open_spiel}[sys.argv[1]]
    print(peer(int(sys.argv[2]), int(sys.argv[3])))
