"""Tunes the tree of flip-study-tuned with scikit-learn.

It prints the seconds of the search alone: starting Python and reading the rows are not counted.

usage: tuning.py ROWS_CSV
"""

import sys
import time

import polars as pl
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.tree import DecisionTreeClassifier

GRID = {
    "max_depth": [1, 2, 4, 6, 8, 12, 16],
    "min_samples_leaf": [1, 10, 50, 200, 1000],
}


def main(path: str) -> None:
    rows = pl.read_csv(path)
    x = rows.drop("game", "rank").to_numpy()
    tree = DecisionTreeClassifier(criterion="entropy", random_state=0)

    # Starting worker processes can cost more than it saves, so the quicker way counts.
    seconds = []
    for jobs in (1, -1):
        started = time.perf_counter()
        search = GridSearchCV(tree, GRID, cv=GroupKFold(3), n_jobs=jobs)
        search.fit(x, rows["rank"].to_numpy(), groups=rows["game"].to_numpy())
        seconds.append(time.perf_counter() - started)
    print(min(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
