"""Errors, exceptions in the user's code, and interruptions."""

import os
import signal
import threading
import time
import traceback
from pathlib import Path

import fliplab
import numpy as np
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline


class Mistake(Exception):
    pass


class Plain:
    """Not derived from anything of scikit-learn's."""

    def __init__(self, answer=0.25):
        self.answer = answer

    def fit(self, rows, labels):
        pass

    def predict(self, rows):
        return [self.answer] * len(rows)


def blunder(*_):
    raise Mistake("here")


def late_blunder(own, opp):
    return own == 0 if len(own) < 5 else blunder()


def own_feature_named(name):
    fliplab.dataset({"games": {}, "rows": {"features": [name]}}, features={name: np.minimum})


def test_an_error_has_the_message_of_the_command(command):
    Path("bad.toml").write_text('games.count = 10\nrows.features = ["own_disks"]')
    with pytest.raises(fliplab.Error) as caught:
        fliplab.run("bad.toml")
    assert f"error: {caught.value}\n" == command("run", "bad.toml")
    assert caught.value.kind == "UnknownName"


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"rows": {"label": "margin"}}, "^this estimator .*the label is a number"),
        ({"models": {"own": {"c": 1}}}, "no parameter `c`; did you mean `C`.\n  in `models.own"),
        ({"models": {"own": {"tune": {"C": [1, -1]}}}}, r"'C' parameter.*\n.*own\.tune\.C\.1"),
        ({"games": {"cont": 1}}, "unknown key `cont`\n  in `games.cont`"),
    ],
)
def test_a_bad_config_is_refused_at_its_key_before_any_work(changes, words):
    config = {"games": {}} | changes
    with pytest.raises(fliplab.Error, match=words):
        fliplab.run(config, models={"own": LogisticRegression()}, set={"rows.features": ["turn"]})
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    "own",
    [
        {"models": {"own": type("Own", (DummyClassifier,), {"fit": blunder})()}},
        {"models": {"own": type("Own", (DummyClassifier,), {"predict_proba": blunder})()}},
        {"features": {"own": late_blunder}, "set": {"rows.features": ["own"]}},
        {"players": {"own": blunder}, "set": {"play.opponents": ["own"]}},
    ],
)
def test_an_exception_comes_back_with_its_traceback_and_is_not_cached(config, own):
    for _ in range(2):
        with pytest.raises(Mistake, match="here") as caught:
            fliplab.run(config, **own)
        assert traceback.extract_tb(caught.tb)[-1].name == "blunder"


@pytest.mark.parametrize("answer", [[np.nan, 1], [0, 0], [-1, 2], [-0.5, 1], [1, 6]])
def test_answers_that_are_no_probabilities_fail_the_fit(config, answer):
    class Odd(DummyClassifier):
        def predict_proba(self, rows):
            return [answer] * len(rows)

    with pytest.warns(fliplab.LabWarning, match="own: the model"):
        run = fliplab.run(config, models={"own": Odd()})
    assert ([entry["model"] for entry in run.results], len(run.failures)) == (["majority"], 1)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: fliplab.Board("f5f5"), "move 2, f5, is illegal"),
        (lambda: fliplab.boards([[37, 43], [37, 0]]), "a1, is illegal for White\n.*row 1"),
        (lambda: fliplab.boards([[37 + 256]]), "not 293"),
        (lambda: fliplab.match(lambda board: "a1", "random"), r"\[d3 c4 f5 e6\], not \[a1\]"),
        (lambda: fliplab.match("gtp:anything", "random"), "would run the program"),
        (lambda: fliplab.match("random", "random", games=-3), "`games` cannot be -3"),
        (lambda: own_feature_named("turn"), "needs another name"),
        (lambda: own_feature_named("game"), "two columns named `game`"),
        (lambda: fliplab.selfplay(10**9), "would need about"),
        (lambda: fliplab.solve(fliplab.Board()), "past the limit"),
        (lambda: fliplab.run({}, players={"top3": blunder}), "is a built-in player"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, words, monkeypatch):
    monkeypatch.setenv("FLIPLAB_MEMORY_MB", "8000")
    with pytest.raises((fliplab.Error, ValueError), match=words):
        call()


def blank(planes):
    return np.zeros((len(planes), 64)), np.zeros(len(planes))


@pytest.mark.parametrize(
    "endless",
    [
        lambda: fliplab.match("engine:8", "engine:8", games=1_000_000),
        lambda: fliplab.rate(fliplab.mcts(simulations=1_000_000)),
        lambda: fliplab.rate(fliplab.mcts(fliplab.Network(blank), 1_000_000)),
        lambda: fliplab.match(fliplab.search(fliplab.Network(blank), 12), "random"),
        lambda: fliplab.solve(fliplab.Board(fliplab.selfplay(1)[0, :26])),
        lambda: fliplab.analyse(fliplab.Board(fliplab.selfplay(1)[0, :26]), "search:12"),
        lambda: fliplab.run("engine-from-zero", set={"models.td.games": 100_000_000}),
    ],
)
def test_long_work_lets_another_thread_run_and_stops_at_ctrl_c(endless):
    threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        endless()
    assert fliplab.match("random", "random", games=10).games == 10

    # Nothing goes on in the background.
    before = time.process_time()
    time.sleep(0.5)
    assert time.process_time() - before < 0.25


def test_a_player_that_returns_a_policy_is_refused():
    with pytest.raises(TypeError, match="not a dict"):
        fliplab.match(lambda board: dict.fromkeys(board.legal_moves(), 0.1), "random", games=2)


def test_a_fit_that_swallows_ctrl_c_is_not_kept(config):
    class Stubborn(DummyClassifier):
        def fit(self, rows, labels):
            try:
                os.kill(os.getpid(), signal.SIGINT)
                time.sleep(60)
            except KeyboardInterrupt:
                pass
            return super().fit(rows, labels)

    with pytest.raises(KeyboardInterrupt):
        fliplab.run(config, models={"own": Stubborn()})
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_progress_is_shown_when_it_is_asked_for(capsys):
    def slow(board):
        time.sleep(0.02)
        return board.legal_moves()

    fliplab.match(slow, "random", games=4, progress=True)
    assert "Playing" in capsys.readouterr().err


def test_the_interpreter_ends_quietly_while_a_thread_is_at_work(script):
    work = "lambda: fliplab.match(fliplab.Board.legal_moves, 'random', games=10**6)"
    thread = f"threading.Thread(target={work}, daemon=True).start()"
    assert script(f"import fliplab, threading, time; {thread}; time.sleep(0.3); print(1)") == "1"


def test_a_fork_plays_and_is_refused_what_it_would_hang_in(config, script):
    code = f"""
import fliplab, multiprocessing
fliplab.run({config})
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply(fliplab.selfplay, [3]).shape)
    try:
        pool.apply_async(fliplab.run, [{config}]).get(60)
    except RuntimeError as why:
        print("spawn" in str(why))
"""
    assert script(code) == "(3, 60)\nTrue"


@pytest.mark.parametrize(
    ("estimator", "key", "words"),
    [
        (Plain(), "answer", "Plain needs `get_params` and `set_params`.*BaseEstimator"),
        (make_pipeline(LogisticRegression()), "C", "did you mean `logisticregression__C`"),
        (LogisticRegression(), "depth", "has no parameter `depth`\n"),
    ],
)
def test_a_parameter_that_cannot_be_tuned_says_why(config, estimator, key, words):
    with pytest.raises(fliplab.Error, match=words):
        fliplab.run(config, models={"own": estimator}, set={f"models.own.tune.{key}": [1, 2]})


@pytest.mark.parametrize("key", ["models.tree.tune.max_depth", "variants.a.models.tree.max_depth"])
def test_none_is_only_for_the_parameters_of_an_estimator(config, key):
    with pytest.raises(ValueError, match=f"`{key}` cannot be None"):
        fliplab.run(config, models={"own": LogisticRegression()}, set={key: [2, None]})

    # The rows of a config do not depend on its models.
    assert fliplab.dataset(config | {"models": {"own": {"tune": {"max_depth": [2, None]}}}})


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: fliplab.run({}, players={"me": "random"}), "'random' in the config itself"),
        (lambda: fliplab.run({}, models=["logistic"]), 'set={"models.NAME": False}'),
        (lambda: fliplab.run({}, games="games.txt"), "name files in `games.files`"),
    ],
)
def test_an_argument_of_the_wrong_type_is_refused_with_a_way_out(call, words):
    with pytest.raises(TypeError, match=words):
        call()


def test_a_plain_regressor_on_classes_is_told_how_to_declare_itself(config):
    with pytest.raises(ValueError, match=r"class Plain\(RegressorMixin, BaseEstimator\)"):
        fliplab.run(config, models={"own": Plain()})

    class Declared(Plain, RegressorMixin, BaseEstimator):
        pass

    assert fliplab.run(config, models={"own": Declared()}).results[1]["metric"] == "r2"


def test_an_estimator_is_not_called_python(config):
    changes = {"rows.label": "move", "games.count": 20, "play": False}
    model = fliplab.run(config, set=changes, models={"own": LogisticRegression()}).model("own")

    assert repr(model) == "<fliplab.Model 'own': LogisticRegression>"
    with pytest.raises(fliplab.Error, match="^this estimator needs more than a row"):
        model.predict([[0, 0]])


def test_an_error_names_the_argument_and_not_the_flag(tmp_path):
    file = tmp_path / "games.txt"
    file.write_text("f5d6c3\nf5f5\n")
    with pytest.raises(fliplab.Error, match="skip_invalid=True does the same"):
        fliplab.read_games(file)
