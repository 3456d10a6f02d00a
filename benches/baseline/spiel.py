"""Plays and records random games of Othello with OpenSpiel, and prints the games a second.

usage: spiel.py GAMES
"""

import random
import sys
import time

import pyspiel


def main(count: int) -> None:
    othello, dice, games = pyspiel.load_game("othello"), random.Random(1), []
    started = time.perf_counter()
    for _ in range(count):
        state = othello.new_initial_state()
        while not state.is_terminal():
            state.apply_action(dice.choice(state.legal_actions()))
        games.append(state.history())
    print(len(games) / (time.perf_counter() - started))


if __name__ == "__main__":
    main(int(sys.argv[1]))
