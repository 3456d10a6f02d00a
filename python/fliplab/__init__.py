"""A lab for machine learning on Othello: your models, with honest error bars and real matches.

Start at `run`, which takes scikit-learn's estimators beside the built-in models.
"""

from . import _native
from ._analysis import analyse, solve
from ._batches import Batch, batches
from ._dataset import Dataset, Rows, dataset
from ._features import Feature
from ._games import Games, boards, read_games, selfplay
from ._history import History, history
from ._match import Match, match
from ._model import Model, load_model
from ._native import Board, Error
from ._network import Network
from ._progress import LabWarning
from ._rate import Rating, Ratings, rate
from ._run import Run, load_run, run
from ._search import Search, mcts, search
from ._serve import serve

__version__ = _native.VERSION

__all__ = [
    "Batch",
    "Board",
    "Dataset",
    "Error",
    "Feature",
    "Games",
    "History",
    "LabWarning",
    "Match",
    "Model",
    "Network",
    "Rating",
    "Ratings",
    "Rows",
    "Run",
    "Search",
    "analyse",
    "batches",
    "boards",
    "dataset",
    "history",
    "load_model",
    "load_run",
    "match",
    "mcts",
    "rate",
    "read_games",
    "run",
    "search",
    "selfplay",
    "serve",
    "solve",
]
