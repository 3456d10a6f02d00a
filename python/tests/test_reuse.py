"""What is taken from the cache, and when a pickle is loaded."""

import os
import pickle
import shutil
import threading
from pathlib import Path

import fliplab
import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression


class FromFile(DummyClassifier):
    """Always gives the class that a file names, and notes each fit in another."""

    def fit(self, rows, labels):
        with Path("fits").open("a") as file:
            file.write("x")
        self.answer_ = int(Path("answer").read_text())
        return super().fit(rows, labels)

    def predict_proba(self, rows):
        return np.eye(2)[[self.answer_] * len(rows)]


def stored():
    """The folders of datasets and reports."""
    patterns = ("datasets/*/**/manifest.json", "reports/*/results.json")
    return {file.parent for pattern in patterns for file in Path().glob(pattern)}


def test_an_estimator_is_fitted_anew_and_an_equal_outcome_leaves_no_second_report(config):
    def run(answer):
        Path("answer").write_text(answer)
        return fliplab.run(config, models={"own": FromFile()})

    first, before = run("0"), stored()
    assert (run("0").results, stored()) == (first.results, before)

    changed = run("1")
    assert first.results[1]["test"] + changed.results[1]["test"] == pytest.approx(1)
    assert stored() == before | {changed.report.relative_to(Path.cwd())} != before


def test_a_fit_is_reused_while_its_identity_and_its_parameters_stay(config):
    def fits(identity, **parameters):
        Path("fits").write_text("")
        fliplab.run(config, models={"own": FromFile(**parameters)}, identities={"own": identity})
        return len(Path("fits").read_text())

    Path("answer").write_text("0")
    assert [fits("a"), fits("a"), fits("b"), fits("a", strategy="uniform")] == [1, 0, 1, 1]
    with pytest.raises(ValueError, match="`other`, which is none of your own"):
        fliplab.run(config, identities={"other": "a"})


def test_an_identity_holds_in_another_process(config, script):
    code = f"""
import fliplab
from sklearn.dummy import DummyClassifier
class Own(DummyClassifier):
    def fit(self, rows, labels):
        print("fit")
        return super().fit(rows, labels)
fliplab.run({config}, models={{"own": Own()}}, identities={{"own": "1"}})
"""
    assert [script(code), script(code)] == ["fit", ""]


@pytest.mark.parametrize(
    "changes",
    [
        {"games.black": "mine"},
        {"rows.label": "move", "rows.teacher": "mine"},
        {"play.opponents": ["mine"]},
        {"features.view": {"player": "mine"}, "rows.features": ["view"]},
        {"rows.features": ["discs_after"]},
        {"rows.features": ["discs_after"], "models": {"logistic": False, "sgd": {}}},
    ],
)
def test_what_a_player_or_a_feature_has_a_part_in_is_reused_only_under_an_identity(config, changes):
    config |= {"games": {"count": 20}, "models": {"logistic": {}}, "play": {"games": 20}}
    is_feature, state = changes.get("rows.features") == ["discs_after"], {}

    def discs(own, opp):
        return np.bitwise_count(opp if state["which"] else own & np.uint64(0xFF))

    def scores(which, identity=None):
        state["which"] = which
        name, own = "discs", {"features": {"discs": discs}}
        if not is_feature:
            name, own = "mine", {"players": {"mine": lambda board: board.legal_moves()[which]}}
        identities = identity and {name: identity}
        fit = fliplab.run(config, set=changes, identities=identities, **own).results[1]
        return fit["train"], fit["play"]

    first, before = scores(0), stored()
    assert (scores(0), stored()) == (first, before)
    assert scores(-1) != first
    assert scores(0, "a") == first
    # A feature's values on some fixed games count too.
    assert (scores(-1, "a") == first) != is_feature


def test_a_closure_is_told_apart_by_what_it_holds(config):
    def always(answer):
        class Always:
            def fit(self, rows, labels):
                pass

            def predict(self, rows):
                return [answer] * len(rows)

        return fliplab.run(config, models={"own": Always()}).results[1]["test"]

    assert always(0) + always(1) == pytest.approx(1)


def test_what_cannot_be_pickled_works_and_cannot_be_saved(config):
    lock, fits = threading.Lock(), Path("fits")

    class Locked(DummyClassifier):
        def fit(self, rows, labels):
            with lock, fits.open("a") as file:
                file.write("x")
            return super().fit(rows, labels)

    runs = [fliplab.run(config, models={"own": Locked()}) for _ in range(2)]
    assert fits.read_text() == "xx"
    assert fliplab.match(runs[0].model("own"), "random", games=10).games == 10
    with pytest.raises(fliplab.Error, match="could not be saved"):
        fliplab.load_model(runs[0].model("own").file, allow_pickle=True)
    with pytest.raises(TypeError, match="cannot be saved.*lock"):
        runs[0].model("own").save("own.json")
    assert not Path("own.json").exists()


def test_no_pickle_is_loaded_until_that_is_allowed(config, command, monkeypatch):
    def run(**changes):
        return fliplab.run(
            config, models={"own": LogisticRegression()}, identities={"own": "1"}, set=changes
        )

    first = run().model("own")
    with monkeypatch.context() as patch:
        patch.setattr(pickle, "loads", lambda _: pytest.fail("a pickle was loaded"))
        assert (run().model("own").estimator.coef_ == first.estimator.coef_).all()
        assert run(play={"games": 50}).results[1]["play"][0]["games"] == 50

        with pytest.raises(fliplab.Error, match="allow_pickle"):
            fliplab.load_model(first.file)
        with pytest.raises(fliplab.Error, match="allow_pickle"):
            fliplab.match(f"model:{first.file}", "random")
    assert "an object of Python" in command("match", f"model:{first.file}", "random")

    opened = fliplab.load_model(first.file, allow_pickle=True)
    assert fliplab.match(opened, "top3") == fliplab.match(first, "top3")


def test_a_model_that_comes_out_differently_when_it_is_fitted_again_is_warned_of(config):
    class Unseeded(LogisticRegression):
        def fit(self, rows, labels):
            flipped = os.path.exists("flipped")
            return super().fit(rows, 1 - labels if flipped else labels)

    fliplab.run(config, models={"own": Unseeded()}, identities={"own": "1"})
    Path("flipped").touch()
    cached = fliplab.run(config, models={"own": Unseeded()}, identities={"own": "1"})
    with pytest.warns(fliplab.LabWarning, match="came out differently"):
        cached.model("own")


def test_the_models_of_release_0_1_open():
    fixtures = Path(__file__).parents[2] / "tests/fixtures/format-1/reports"
    models = [fliplab.load_model(file) for file in fixtures.glob("*/models/*.json")]
    assert {"logistic", "trie", "ga"} <= {model.kind for model in models}
    for model in models:
        assert set(model.best_moves(fliplab.Board("f5"))) <= {"f4", "d6", "f6"}


@pytest.mark.parametrize("name", ["tree", "own"])
def test_a_model_is_saved_though_its_file_has_been_rewritten_or_removed(config, name):
    config["models"] = {"tree": {}}
    model = fliplab.run(config, models={"own": LogisticRegression()}, dir="lab").model(name)
    rows = fliplab.dataset(config, dir="lab").X_test

    model.file.write_text("{}")
    model.save("first.json")
    shutil.rmtree("lab")
    model.save(Path("second.model"))

    for file in ("first.json", "second.model"):
        opened = fliplab.load_model(file, allow_pickle=True)
        assert (opened.predict_proba(rows) == model.predict_proba(rows)).all()
        assert fliplab.match(opened, "top3").wins == fliplab.match(model, "top3").wins


def test_pickling_a_run_or_a_model_names_the_way_to_keep_it(config):
    run = fliplab.run(config)
    for thing in (run, run.model("majority")):
        with pytest.raises(TypeError, match=r"save\(path\)"):
            pickle.dumps(thing)


def test_a_model_whose_module_is_missing_says_what_it_needs(config, script):
    Path("gone.py").write_text(
        "from sklearn.dummy import DummyClassifier\nclass Own(DummyClassifier): pass"
    )
    run = f"fliplab.run({config}, models={{'own': gone.Own()}})"
    script(f"import fliplab, gone; {run}.model('own').save('own.json')")
    Path("gone.py").unlink()

    with pytest.raises(fliplab.Error, match="No module named 'gone'.*sys.path"):
        fliplab.load_model("own.json", allow_pickle=True)
