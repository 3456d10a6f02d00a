"""What is taken from the cache, and when a pickle is loaded."""

import os
import pickle
import shutil
import threading
from pathlib import Path

import fliplab
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression

MODULE = """
import functools
from sklearn.linear_model import LogisticRegression

STRENGTH = 1.0

@functools.cache
def column():
    return 0

class Own(LogisticRegression):
    def fit(self, rows, labels):
        from mine import later
        print("fit", end=" ")
        rows[:, column()] *= STRENGTH * later.FACTOR * 1
        return super().fit(rows, labels)
"""


def test_a_fit_is_reused_by_another_process_until_anything_that_shapes_it_changes(config, script):
    def fits(arguments=""):
        models = f"{{'own': own.Own({arguments})}}"
        return script(f"import fliplab, own; fliplab.run({config}, models={models})")

    own, later = Path("own.py"), Path("mine/later.py")
    later.parent.mkdir()
    later.with_name("__init__.py").touch()
    own.write_text(MODULE)
    later.write_text("FACTOR = 1")
    assert [fits(), fits(), fits("C=2")] == ["fit", "", "fit"]

    own.write_text(MODULE.replace("STRENGTH = 1.0", "# A remark changes nothing.\nSTRENGTH = 1.0"))
    assert fits() == ""
    for old, new in [("= 1.0", "= 2.0"), ("return 0", "return 1"), ("* 1\n", "+ 1\n")]:
        own.write_text(MODULE.replace(old, new))
        assert fits() == "fit", new

    later.write_text("FACTOR = 2")
    assert fits() == "fit"


def test_a_closure_is_told_apart_by_what_it_holds(config):
    def always(answer):
        class Always:
            def fit(self, rows, labels):
                pass

            def predict(self, rows):
                return [answer] * len(rows)

        return fliplab.run(config, models={"own": Always()}).results[1]["test"]

    assert always(0) + always(1) == pytest.approx(1)


def test_what_cannot_be_pickled_works_and_is_never_reused(config):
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
        return fliplab.run(config, models={"own": LogisticRegression()}, set=changes)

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

    fliplab.run(config, models={"own": Unseeded()})
    Path("flipped").touch()
    cached = fliplab.run(config, models={"own": Unseeded()})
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
