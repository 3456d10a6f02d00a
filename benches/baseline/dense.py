"""Fits one of scikit-learn's classifiers to the output of `fliplab rows`.

It prints the seconds of the fit and of the predictions for the training and the test rows, which
is what a run scores. Starting Python and reading the rows are not counted.

usage: dense.py ROWS_PARQUET knn|tree|forest
"""

import sys
import time

import numpy as np
import polars as pl
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

MODELS = {
    "knn": KNeighborsClassifier(),
    "tree": DecisionTreeClassifier(random_state=0),
    "forest": RandomForestClassifier(random_state=0),
}


def main(path: str, model: str) -> None:
    rows = pl.read_parquet(path)
    x = np.ascontiguousarray(rows.select("^[a-h][1-8]$").to_numpy(), dtype=np.float32)
    train = (rows["split"] == "train").to_numpy()
    x_train, y_train = x[train], rows["outcome"].to_numpy()[train]

    started = time.perf_counter()
    MODELS[model].fit(x_train, y_train).predict(x)
    print(time.perf_counter() - started)


if __name__ == "__main__":
    main(*sys.argv[1:])
