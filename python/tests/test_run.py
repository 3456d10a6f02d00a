from pathlib import Path

import fliplab
import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier, StackingClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import log_loss, mean_absolute_error
from sklearn.model_selection import GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier


def entry(run, model):
    (found,) = (own for own in run.results if own["model"] == model)
    return found


def test_logistic_regression_scores_and_plays_as_the_built_in_one():
    models = {"theirs": LogisticRegression()}
    run = fliplab.run("winning-moves", models=models, set={"models.tree": False})
    ours, theirs = entry(run, "logistic"), entry(run, "theirs")

    assert theirs["test"] == pytest.approx(ours["test"], abs=0.003)
    assert (theirs["verdict"], theirs["fitted_by"]) == ("above", "scikit-learn")
    assert theirs["play"][0]["high"] > ours["play"][0]["score"] > 0.85


def test_the_results_are_those_of_the_command(command):
    run = fliplab.run("winning-moves", set={"games.count": np.int64(500), "play.games": 100})
    printed = command(
        "run", "winning-moves", "--set=games.count=500", "--set=play.games=100", "--force"
    )
    assert run.json == printed
    assert run.results == printed["results"]

    stored = pd.read_csv(run.report / "results.csv")
    for frame in (run.to_pandas(), run.to_polars()):
        assert list(frame.columns) == list(stored.columns)
        assert list(frame["score_vs_top3"]) == pytest.approx(list(stored["score_vs_top3"]))


@pytest.mark.parametrize(
    "estimator",
    [
        make_pipeline(StandardScaler(), LogisticRegression()),
        LinearSVC(),
        StackingClassifier([("svc", LinearSVC())]),
        SVC(decision_function_shape="ovo"),
        DecisionTreeClassifier(max_depth=4, random_state=0),
    ],
)
def test_a_classifier_scores_what_it_does_on_the_dataset(estimator):
    config = {"games": {"count": 60, "black": "top3"}, "rows": {"features": ["turn", "own_discs"]}}
    found = entry(fliplab.run(config, models={"own": estimator}), "own")
    assert not hasattr(estimator, "classes_")

    data = fliplab.dataset(config)
    estimator.fit(data.X_train, data.y_train)
    assert found["train"] == pytest.approx(estimator.score(data.X_train, data.y_train))
    assert found["test"] == pytest.approx(estimator.score(data.X_test, data.y_test))
    if hasattr(estimator, "steps"):
        expected = log_loss(data.y_test, estimator.predict_proba(data.X_test))
        assert found["log_loss"] == pytest.approx(expected)


def test_a_regressor_has_the_error_and_the_games_of_the_built_in_one(config):
    config["rows"] = {"label": "margin", "features": ["own_corners", "own_mobility", "turn"]}
    run = fliplab.run(config, models={"own": Ridge()}, set={"models.ridge": {}})
    own, data = entry(run, "own"), fliplab.dataset(config)

    guesses = run.model("own").predict(X=data.X_test)
    assert own["test"] == pytest.approx(mean_absolute_error(data.y_test, guesses))
    assert own["test"] == pytest.approx(entry(run, "ridge")["test"])
    assert own["play"] == entry(run, "ridge")["play"]


def test_classes_that_the_training_rows_lack_keep_their_places():
    config = {"games": {"count": 40}, "rows": {"label": "square", "features": ["turn"]}}
    model = fliplab.run(config, models={"own": DummyClassifier()}).model("own")

    shares = np.bincount(fliplab.dataset(config).y_train, minlength=64)
    assert shares[27] == 0
    assert model.predict_proba(X=[[0]])[0] == pytest.approx(shares / shares.sum())


def test_any_object_with_fit_and_predict_will_do(config):
    class Cornered:
        def fit(self, rows, labels):
            pass

        def predict(self, rows):
            return rows[:, 0] > 1

    data = fliplab.dataset(config)
    expected = np.mean((data.X_test[:, 0] > 1) == data.y_test)
    found = entry(fliplab.run(config, models={"own": Cornered()}), "own")
    assert (found["test"], found["log_loss"]) == (pytest.approx(expected), None)


def test_tuning_sees_no_test_row_and_can_try_none(config):
    sizes = []

    class Watched(DecisionTreeClassifier):
        def fit(self, rows, labels):
            sizes.append((self.max_depth, len(rows)))
            return super().fit(rows, labels)

    config["models"] = {"tree": {"tune": {"max_depth": [1, None]}}}
    found = entry(fliplab.run(config, models={"tree": Watched()}), "tree")

    assert [trial["parameters"]["max_depth"] for trial in found["trials"]] == [1, "None"]
    # Each of three folds leaves out a third of the training rows.
    assert sum(size for depth, size in sizes[:-1] if depth is None) == 2 * found["train_rows"]
    assert sizes[-1][1] == found["train_rows"]


def test_an_estimator_takes_the_place_of_a_built_in_model_of_its_name():
    changes = {"games.count": 100, "play": False}
    run = fliplab.run("winning-moves", set=changes, models={"tree": DecisionTreeClassifier()})
    assert run.model("tree").estimator.max_depth is None


def test_a_tuple_stays_a_tuple(config):
    models = {"own": make_pipeline(MinMaxScaler(), LogisticRegression())}
    run = fliplab.run(config, models=models, set={"models.own.minmaxscaler__feature_range": (2, 3)})
    assert run.model("own").estimator[0].feature_range == (2, 3)


def test_a_leak_is_marked_and_does_not_play(config):
    config["rows"] = {"label": "rank", "features": ["own_discs_after"]}
    with pytest.warns(fliplab.LabWarning, match="own_discs_after"):
        found = entry(fliplab.run(config, models={"own": LogisticRegression()}), "own")
    assert (found["leaks"], found["play"]) == (["own_discs_after"], [])

    with pytest.warns(fliplab.LabWarning, match="own_discs_after"):
        fliplab.dataset(config)


def test_a_split_that_leaks_is_warned_of_once_also_from_the_cache(config):
    config |= {"split": {"by": "row"}, "models": {"tree": {}}}
    for _ in range(2):
        with pytest.warns(fliplab.LabWarning, match="`split.by`") as caught:
            run = fliplab.run(config, sweep={"models.tree.max_depth": [1, 2]})
        assert [str(warning.message) for warning in caught] == run.warnings
        assert [warning.filename for warning in caught] == [__file__]

    with pytest.warns(fliplab.LabWarning, match="`split.by`"):
        fliplab.dataset(config)


def test_the_seed_decides_an_estimators_dice_and_leaves_the_users_alone(config):
    class Gambler(DummyClassifier):
        def fit(self, rows, labels):
            self.draw_ = np.random.random()
            return super().fit(rows, labels)

    def draws(seed):
        models = {"forest": RandomForestClassifier(3), "gambler": Gambler()}
        run = fliplab.run(config, models=models, set={"seed": seed}, force=True)
        return run.model("forest").estimator.random_state, run.model("gambler").estimator.draw_

    before = np.random.get_state()[1].copy()
    first, again, other = draws(1), draws(1), draws(2)
    assert first == again
    assert first[0] != other[0] and first[1] != other[1]
    assert (np.random.get_state()[1] == before).all()


def test_a_model_is_chosen_by_its_experiment_and_seed(config):
    models, sweep = {"own": LogisticRegression()}, {"models.own.C": np.array([0.5, 2])}
    run = fliplab.run(config, models=models, sweep=sweep, set={"seeds": 2, "play": False})
    assert list(run.to_polars()["models.own.C"].unique().sort()) == [0.5, 2]

    with pytest.raises(KeyError, match="choose the `experiment`"):
        run.model("own")
    assert run.model("own", experiment=run.results[-1]["experiment"], seed=2).estimator.C == 2


def test_a_dataset_has_its_split_its_groups_and_its_boards(command):
    data = fliplab.dataset("flip-study", only="turn-and-discs", dir=Path("lab"))
    command("rows", "flip-study", "--only", "turn-and-discs", "--to", "rows.csv")
    written = pd.read_csv("rows.csv").sort_values("split", ascending=False, kind="stable")

    for frame in (data.to_pandas(), data.to_polars()):
        for column in frame.columns:
            assert list(frame[column]) == list(written[column])
    assert list(map(int.bit_count, data.train.boards[:, 0].tolist())) == list(data.X_train[:, 1])
    assert repr(data.test) == f"<fliplab.Rows: {len(data.y_test):,} rows of 3 columns>"
    assert set(data.groups_train).isdisjoint(data.groups_test)
    assert len(list(GroupKFold(3).split(data.X_train, data.y_train, data.groups_train))) == 3


def test_a_table_keeps_the_names_of_its_classes():
    rows = [f"{row % 3},{'bad fine good'.split()[row % 3]}" for row in range(90)]
    Path("table.csv").write_text("\n".join(["group,mood", *rows]))
    config = {"table": {"file": "table.csv"}, "rows": {"label": "mood", "features": ["group"]}}

    frame = fliplab.dataset(config).to_pandas()
    assert set(zip(frame["group"], frame["mood"], strict=True)) == {
        (0, "bad"),
        (1, "fine"),
        (2, "good"),
    }
    assert "group_" in frame
    assert entry(fliplab.run(config, models={"own": DecisionTreeClassifier()}), "own")["test"] == 1


def test_a_run_draws_itself_with_names_as_text(config):
    run = fliplab.run(config, models={"<b>own": LogisticRegression()})
    assert "&lt;b&gt;own" in run._repr_html_()
    assert "<b>own" not in run._repr_html_()
    assert "report.html" in repr(run)


def test_the_comparisons_say_whether_an_estimator_beats_a_built_in_model(config):
    run = fliplab.run(config | {"models": {"logistic": {}}}, models={"own": DummyClassifier()})
    (found,) = run.comparisons

    assert (found["model"], found["other_model"], found["verdict"]) == ("own", "logistic", "below")
    gap = entry(run, "own")["test"] - entry(run, "logistic")["test"]
    assert found["difference"] == pytest.approx(gap)


def test_the_history_is_one_table_with_the_settings_and_a_run_can_be_opened_again():
    config = {
        "name": "corners",
        "rows": {"label": "outcome", "features": ["own_corners", "opp_corners"]},
        "models": {"logistic": {}},
    }
    runs = [fliplab.run(config, set={"games.count": count}, dir="lab") for count in (200, 100)]

    history = fliplab.history("lab")
    table = history.to_pandas()
    assert len(history) == 2
    assert table["games.count"].tolist() == [200, 200, 100, 100]
    assert table["test"].tolist() == [own["test"] for run in runs for own in run.results]
    assert history.to_polars()["rows.label"].to_list() == ["outcome"] * 4

    again = fliplab.load_run(runs[0].report.rename("mailed"))
    assert (again.results, again.report) == (runs[0].results, Path("mailed").absolute())
    assert again.model("logistic").columns == ["own_corners", "opp_corners"]
    assert fliplab.load_run("corners", dir="lab").results == runs[1].results
    with pytest.raises(fliplab.Error, match="unknown report"):
        fliplab.load_run("nothing")


def test_runs_as_parquet_keep_their_types_and_their_gaps(command):
    for flags in ([], ["--set", "models.tree.max_depth=2", "--set", "play=false"]):
        command("run", "winning-moves", "--set", "games.count=100", *flags)
    command("compare", "--to", "runs.parquet")

    table = pl.read_parquet("runs.parquet")
    assert table["models.tree.max_depth"].to_list() == [10] * 3 + [2] * 3
    assert table["score_vs_top3"].null_count() == 3


def test_an_estimator_that_wins_narrowly_is_tested_on_fresh_games():
    rows = {"label": "outcome", "features": ["own_corners", "opp_corners"]}
    models = {"theirs": LogisticRegression()}
    for seed in range(1, 30):
        config = {"seed": seed, "games": {"count": 100}, "rows": rows}
        run = fliplab.run(config, models=models)
        if fresh := run.json["summary"][1].get("fresh"):
            break

    assert (fresh["games"], fresh["verdict"], len(run.winners)) == (240, "above", 1)


def test_a_run_prints_to_a_pipe_that_is_not_utf_8(script, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    code = "import fliplab; print(fliplab.run('winning-moves', set={'games.count': 300}))"
    assert "^ above" in script(code)
