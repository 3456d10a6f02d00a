"""Estimators with habits of their own."""

import fliplab
import numpy as np
import pytest
from lightgbm import LGBMClassifier
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from xgboost import XGBClassifier


@pytest.fixture
def config():
    rows = {"label": "outcome", "features": ["own_corners_after", "opp_mobility_after"]}
    return {"games": {"count": 40}, "rows": rows}


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_each_part_of_an_ensemble_has_a_seed_of_its_own(config):
    def weights():
        parts = [(name, MLPClassifier((3,), max_iter=2)) for name in "abc"]
        fitted = fliplab.run(config, models={"own": VotingClassifier(parts)}).model("own").estimator
        return [part.coefs_[0][0, 0] for part in fitted.estimators_]

    assert len(set(weights())) == 3
    assert weights() == weights()


def test_xgboost_learns_squares_though_they_have_gaps(config):
    config["rows"] = {"label": "square", "features": ["squares"]}
    own = XGBClassifier(n_estimators=2, max_depth=2, n_jobs=1)
    model, data = fliplab.run(config, models={"own": own}).model("own"), fliplab.dataset(config)

    squares, codes = np.unique(data.y_train, return_inverse=True)
    expected = squares[own.fit(data.X_train, codes).predict(data.X_test)]
    assert (model.predict(data.X_test) == expected).all()
    assert (
        fliplab.load_model(model.file, allow_pickle=True).predict(data.X_test) == expected
    ).all()


class ListsOnlyWhatIsSet(DummyClassifier):
    """As CatBoost does."""

    def __init__(self, depth=None):
        super().__init__()
        self.depth = depth

    def get_params(self, deep=True):
        return {} if self.depth is None else {"depth": self.depth}

    def set_params(self, **parameters):
        vars(self).update(parameters)
        return self


@pytest.mark.parametrize(
    ("estimator", "key"),
    [
        (ListsOnlyWhatIsSet(), "depth"),
        (LGBMClassifier(n_estimators=2, n_jobs=1, verbose=-1), "max_bin"),
    ],
)
@pytest.mark.filterwarnings("ignore::fliplab.LabWarning")
def test_a_parameter_that_get_params_does_not_list_can_be_tuned(config, estimator, key):
    run = fliplab.run(config, models={"own": estimator}, set={f"models.own.tune.{key}": [3, 7]})
    assert run.model("own").estimator.get_params()[key] == run.results[1]["tuned"][key]


@pytest.mark.filterwarnings("ignore::fliplab.LabWarning")
def test_a_stack_is_tuned_by_its_log_loss(config):
    stack = StackingClassifier([("part", LogisticRegression())], cv=2)
    changes = {"models.own.tune.part__C": [1e-9, 1.0], "tuning.by": "log_loss"}
    trials = fliplab.run(config, models={"own": stack}, set=changes).results[1]["trials"]
    assert trials[0]["score"] == pytest.approx(np.log(2), abs=0.02)
    assert trials[0]["score"] != trials[1]["score"]


def test_a_threshold_decides_the_answer(config):
    own = make_pipeline(FixedThresholdClassifier(LogisticRegression(), threshold=0.8))
    found, data = fliplab.run(config, models={"own": own}).results[1], fliplab.dataset(config)
    expected = own.fit(data.X_train, data.y_train).score(data.X_test, data.y_test)
    assert found["test"] == pytest.approx(expected)
    assert expected != LogisticRegression().fit(data.X_train, data.y_train).score(
        data.X_test, data.y_test
    )
