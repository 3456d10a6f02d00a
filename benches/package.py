"""Times the Python package, for `cargo bench -- python`.

usage: package.py selfplay    prints the random games a second, of a million on one thread
       package.py LABEL       prints the seconds that boosted trees take for 2,000 games
"""

import sys
import tempfile
import time

import fliplab


def selfplay() -> float:
    started = time.perf_counter()
    games = fliplab.selfplay(1_000_000, threads=1)
    return len(games) / (time.perf_counter() - started)


def play(label: str) -> float:
    from sklearn.ensemble import HistGradientBoostingClassifier

    changes: dict[str, object] = {"play": False, "models.logistic": False, "models.tree": False}
    if label != "rank":
        rows = {"label": label, "features": ["squares_after"]}
        changes |= {"rows": rows, "games.keep": "all", "games.count": 2000}

    with tempfile.TemporaryDirectory() as folder:
        models = {"boosted": HistGradientBoostingClassifier()}
        run = fliplab.run("winning-moves", set=changes, models=models, dir=folder)
        model = run.model("boosted")

    started = time.perf_counter()
    fliplab.match(model, "weights:swh", games=2000)
    return time.perf_counter() - started


if __name__ == "__main__":
    print(selfplay() if sys.argv[1] == "selfplay" else play(sys.argv[1]))
