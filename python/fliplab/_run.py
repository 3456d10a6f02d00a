"""Runs an experiment."""

from __future__ import annotations

import json
import re
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

from numpy.typing import ArrayLike, NDArray

from . import _native
from ._columns import AsDataFrame
from ._config import Config, FilePath, Request, named, request
from ._console import printable
from ._estimators import Estimators
from ._features import Features
from ._games import Games
from ._identity import Identities, checked
from ._lab import ensure_not_forked, in_lab
from ._model import Model, open_model
from ._own_games import with_games
from ._players import OwnPlayer, add_players, unidentified
from ._progress import LabWarning, leak_warning, warn


def run(
    config: Config,
    *,
    set: Mapping[str, Any] | None = None,
    games: Games | ArrayLike | None = None,
    models: Mapping[str, Any] | None = None,
    features: Features | None = None,
    players: Mapping[str, OwnPlayer] | None = None,
    identities: Identities | None = None,
    only: str | Iterable[str] | None = None,
    sweep: Mapping[str, Sequence[Any] | NDArray[Any]] | None = None,
    dir: FilePath = "",
    force: bool = False,
    predictions: bool = False,
    allow_exec: bool = False,
    threads: int | None = None,
    progress: bool | None = None,
) -> Run:
    """Makes the data, fits and plays the models, and writes the report, as `fliplab run` does.

    Args:
        config: The name of a bundled experiment, the path of a config, or the config as a dict.
        set: New values by their dotted keys, such as `{"games.count": 5000}`.
        games: Games from `read_games` or `selfplay`, in place of those of the config.
        models: Classifiers or regressors by name, beside the config's models. Each is cloned and
            seeded. Its keys under `models.NAME`, such as `tune`, are its parameters.
        features: Functions of bitboards by name, for the config to use; see `Feature`.
        players: Models, or functions of a `Board`, by name, for the config to use.
        identities: A text for any of those models, features and players, such as `{"mine": "v1"}`.
            Its work is then reused for as long as the text stays the same.
        only: The variants to run.
        sweep: Values to try by their dotted keys. Several keys make a grid.
        dir: The folder for `datasets` and `reports`.
        force: Reuses no dataset and no fit.
        predictions: Writes the prediction for each test row into the report.
        allow_exec: Lets the config start the outside engines that it names.
        threads: How many the lab uses; all cores by default.
        progress: Whether to show a bar; by default on a terminal and in a notebook.
    """
    if models is not None and not isinstance(models, Mapping):
        raise TypeError(
            f'`models` adds estimators by name, as in {{"mine": estimator}}, not {models!r}; '
            'to leave out a model of the config, pass set={"models.NAME": False}'
        )

    models, players = named("models", models), dict(named("players", players))
    estimators, features = Estimators(), dict(named("features", features))
    identities = dict(checked(identities, [*models, *features, *players]))
    own = {name: estimators.add(name, models[name], identities.get(name)) for name in models}

    config, set = with_games(config, set, games, dir)
    asked = replace(request(config, set, sweep, only, own), force=force, predictions=predictions)
    for objects in (models, features, players):
        asked.unidentified += unidentified(objects, identities)
    folder = Path(dir).absolute()

    def carry_out(asked: Request, dir: FilePath) -> dict[str, Any]:
        ensure_not_forked()

        def work(lab: _native.Lab) -> dict[str, Any]:
            add_players(lab, players, identities)
            return lab.run(replace(asked, sets=_entries(lab, own, asked) + asked.sets))

        return in_lab(
            work,
            dir=dir,
            estimators=estimators,
            features=features,
            identities=identities,
            allow_exec=allow_exec,
            threads=threads,
            progress=progress,
        )

    def open_fit(entry: dict[str, Any]) -> Model:
        name, file = entry["model"], folder / entry["model_file"]
        try:
            return open_model(file, estimators, features, allow_exec)
        except _native.Error:
            if name not in own:
                raise

        # The model's scores came from the cache, and its file is a pickle.
        with warnings.catch_warnings(action="ignore", category=LabWarning):
            again = carry_out(replace(asked, refits=[name], force=False), folder)
        if _scores(entry) not in map(_scores, again["json"]["results"]):
            warn(
                f"`{name}` was fitted again and came out differently from its cached scores, so it "
                "is not what it was; give it another identity, or none"
            )
        return open_model(file, estimators, features, allow_exec)

    answer = carry_out(asked, dir)
    experiments = answer["json"]["experiments"]
    for text in _leak_warnings(experiments):
        warn(text)
    _warn_of_unused(features, experiments)

    found = Run.__new__(Run)
    found._set_up(answer, folder / answer["json"]["report"], open_fit)
    return found


def load_run(
    report: FilePath,
    *,
    dir: FilePath = "",
    features: Features | None = None,
    allow_pickle: bool = False,
    allow_exec: bool = False,
) -> Run:
    """Opens the report of an earlier run.

    Args:
        report: Its folder, the name of that, or the name of a config for its latest run.
        dir: The lab's folder, in which a name is looked for.
        features: As for `load_model`, which opens the run's models. So are `allow_pickle` and
            `allow_exec`.
    """
    answer = in_lab(lambda lab: lab.load_run(report), dir=dir)
    folder = Path(answer["folder"]).absolute()

    def open_fit(entry: dict[str, Any]) -> Model:
        file = folder / "models" / Path(entry["model_file"]).name
        return open_model(file, Estimators(allow_pickle), features, allow_exec)

    found = Run.__new__(Run)
    found._set_up(answer, folder, open_fit)
    return found


def _scores(entry: dict[str, Any]) -> list[Any]:
    return [entry[key] for key in ("model_file", "train", "test")]


def _entries(
    lab: _native.Lab, models: dict[str, dict[str, str]], asked: Request
) -> list[tuple[str, Any]]:
    """The changes that put estimators under `[models]`."""
    changes: list[tuple[str, Any]] = []
    for name, keys in models.items():
        if '"' in name or "=" in name:
            raise ValueError(f'the name of the model {name!r} cannot have `"` or `=`')
        # A config file's keys under a built-in model's name are for that model, so drop them.
        if lab.has_learner(name) and asked.table is None:
            changes.append((f'models."{name}"', False))
        changes.append((f'models."{name}"', keys))
    return changes


def _leak_warnings(experiments: list[dict[str, Any]]) -> list[str]:
    """One warning for each cause, since all the points of a sweep may share it."""
    names: dict[tuple[str, ...], list[str]] = {}
    for experiment in experiments:
        if experiment["leaks"]:
            names.setdefault(tuple(experiment["leaks"]), []).append(f"`{experiment['name']}`")
    return [leak_warning(f"the rows of {', '.join(own)}", leaks) for leaks, own in names.items()]


def _warn_of_unused(features: Iterable[str], experiments: list[dict[str, Any]]) -> None:
    settings = [experiment["settings"] for experiment in experiments]
    uses = [(own["rows"], own.get("features"), own.get("breakdown")) for own in settings]
    text = json.dumps(uses, ensure_ascii=False)
    for name in features:
        if not re.search(rf"\b{re.escape(name)}(_after)?\b", text):
            warn(f"no model has seen the feature `{name}`; name it in `rows.features`")


class Run(AsDataFrame):
    """What a run found. It prints as the command does, and draws itself in a notebook.

    As a table it has a row for each of `results`, with the columns of `results.csv`.

    Attributes:
        results: A dict for each experiment, model and seed, as in `results.json`.
        comparisons: Paired tests between the models of an experiment, and of one model between
            feature sets. Each has the `difference` of the test score of `model` in `experiment`
            from that of `other_model` in `other_experiment`, its 95% interval from `low` to
            `high`, a `p_value`, and a `verdict`, which is "above" if `model` is the better.
        winners: The `experiment` and `model` of each fit that beats the baseline, corrected over
            the whole report.
        warnings: What could mislead a reader of these results, such as a leak.
        failures: The fits that failed, and why. An exception in your own code is raised instead.
        json: All of `results.json`, with the means over seeds and the settings.
        report: The folder with `report.html` and the models.
    """

    def __init__(self, *_: object) -> None:
        """Not to be called: a run comes from `fliplab.run`."""
        raise TypeError("a fliplab.Run comes from `fliplab.run`")

    def _set_up(
        self, answer: dict[str, Any], report: Path, open_fit: Callable[[dict[str, Any]], Model]
    ) -> None:
        self._answer = answer
        self._columns = answer["columns"]
        self._open_fit = open_fit
        self.json: dict[str, Any] = answer["json"]
        self.results: list[dict[str, Any]] = self.json["results"]
        self.comparisons: list[dict[str, Any]] = self.json["comparisons"]
        self.winners: list[dict[str, str]] = self.json["winners"]
        self.warnings: list[str] = self.json["warnings"] + _leak_warnings(self.json["experiments"])
        self.failures: list[str] = self.json["failures"]
        self.report: Path = report

    def model(self, name: str, *, experiment: str | None = None, seed: int | None = None) -> Model:
        """A fitted model. Where several have that name, say which `experiment` and `seed`.

        An estimator whose scores came from the cache is fitted again, so no pickle is loaded.
        """
        entries = self.results
        for key, wanted in (("model", name), ("experiment", experiment), ("seed", seed)):
            known = list(dict.fromkeys(entry[key] for entry in entries))
            if wanted is None and len(known) > 1:
                raise KeyError(f"there are several; choose the `{key}` from {known}")
            if wanted is not None and wanted not in known:
                raise KeyError(f"there is no {key} {wanted!r}; choose from {known}")
            entries = [entry for entry in entries if wanted in (None, entry[key])]
        return self._open_fit(entries[0])

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "a fliplab.Run cannot be pickled or copied; keep its figures as `run.json`, and a "
            "model with `run.model(name).save(path)`"
        )

    def __repr__(self) -> str:
        return printable(self._answer["text"].rstrip())

    def _repr_html_(self) -> str:
        return str(self._answer["html"])
