"""Sets the memory that `fliplab run --dry-run` estimates beside the peak that the run then has.

Usage: python3 benches/memory.py [WORD...], after `cargo build --release`. Words choose the
lines that have them all. It takes about a quarter of an hour, and 3 GB.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAM = Path(__file__).resolve().parent.parent / "target/release/fliplab"

BOARD = {
    "rank": "squares",
    "outcome": "squares",
    "move": "squares_after",
    "square": "squares",
    "margin": "squares",
}

# Enough columns to make most rows differ, and few enough for a k-d tree.
COUNTS = ["turn", "own_discs", "own_mobility", "opp_mobility", "score"]

# Steps, epochs and generations change a fit's time, and hardly its memory.
LEARNERS = {
    "majority": "",
    "logistic": "C = 0.001",
    "svc": "C = 0.001",
    "linear": "",
    "ridge": "",
    "tree": "",
    "forest": "n_estimators = 10",
    "knn": "",
    "mlp": "steps = 10",
    "sgd": "epochs = 1",
    "trie": "",
    "ga": "generations = 2",
}

# The games at the smaller size, where 1,000 would take next to no memory. For `move`, a game
# has about ten times the rows.
GAMES = {"knn": 5000, "sgd": 5000, "trie": 20_000, "ga": 20_000}

# Other ways to use memory, each with its games at the smaller size. `@` is that number.
STAGES = {
    "distinct": (2000, "rows.distinct = true"),
    "folds": (1000, "split.folds = 10"),
    "augment": (300, "models.tree.augment = true"),
    "standardize": (1000, "models.tree.standardize = true"),
    "tuning": (1000, "models.tree.tune.min_samples_leaf = [1, 2, 3]"),
    "rounds": (1000, "rounds = { count = 2, games = @ }"),
    "matches": (1000, "play.games = @00"),
    "knn on boards": (100, "models.knn = {}"),
    "three models": (1000, "models.logistic = {}\nmodels.ridge = {}"),
}


def config(learner: str, label: str, games: int) -> str:
    features = [BOARD[label]]
    if learner == "knn":
        features = [name + "_after" for name in COUNTS[1:]] if label == "move" else COUNTS
    elif learner in ("trie", "ga"):
        features = []
    elif learner == "sgd":
        features = ["patterns_after" if label == "move" else "patterns"]
    return (
        f"games.count = {games}\nrows.label = '{label}'\nrows.features = {features}\n"
        f"models.{learner} = {{ {LEARNERS[learner]} }}\n"
    )


def td(games: int) -> str:
    """Its own games decide the size of a batch, and whether it saves its state."""
    return (
        "games.count = 1000\nrows = { label = 'margin', features = ['patterns'] }\n"
        f"models.td.games = {games}\n"
    )


def stage(keys: str, games: int) -> str:
    return (
        f"games.count = {games}\nrows.label = 'outcome'\nrows.features = ['squares_after']\n"
        f"models.tree.max_depth = 2\n{keys.replace('@', str(games))}\n"
    )


def lines() -> dict[str, list[tuple[int, str]]]:
    """Each name has its number of games and its config, at two sizes ten times apart."""
    found = {}
    for learner in LEARNERS:
        for label in BOARD:
            if label in ("outcome", "margin") and learner in ("trie", "ga"):
                continue
            if label == "margin" and learner in ("logistic", "svc"):
                continue
            small = GAMES.get(learner, 1000)
            if label == "move" and learner not in ("trie", "ga"):
                small //= 10
            sizes = (small, 10 * small)
            found[f"{learner} {label}"] = [(n, config(learner, label, n)) for n in sizes]
    found["td margin"] = [(n, td(n)) for n in (5000, 50_000)]
    for name, (small, keys) in STAGES.items():
        found[name] = [(n, stage(keys, n)) for n in (small, 10 * small)]
    return found


def estimated_and_measured(text: str) -> tuple[int, int]:
    """In bytes, on two threads."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "c.toml").write_text(text)
        run = [str(PROGRAM), "run", "c.toml", "--threads", "2", "--quiet", "--json"]
        plan = subprocess.check_output([*run, "--dry-run"], cwd=folder)

        child = subprocess.Popen(run, cwd=folder, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        if status != 0:
            sys.exit(f"this run failed:\n{text}")
        return json.loads(plan)["memory"], usage.ru_maxrss * 1024


def main() -> None:
    print("| Run | Games | Peak, MB | Estimate ÷ peak | Games | Peak, MB | Estimate ÷ peak |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name, sizes in lines().items():
        if all(word in name.split() for word in sys.argv[1:]):
            cells = [name]
            for games, text in sizes:
                estimate, peak = estimated_and_measured(text)
                cells += [f"{games:,}", f"{peak / 1e6:,.0f}", f"{estimate / peak:.2f}"]
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
