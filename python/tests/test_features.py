from pathlib import Path

import fliplab
import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

CORNERS = np.uint64(0x8100000000000081)


def corners(own, opp):
    return np.bitwise_count(own & CORNERS)


def rows(config, features, **own):
    return fliplab.dataset(config, set={"rows.features": features}, features=own)


def test_a_feature_scores_and_plays_as_the_built_in_one_that_it_copies(config):
    def figures(name, **features):
        changes = {"rows.features": [f"{name}_after", "opp_mobility_after"], "models.tree": {}}
        run = fliplab.run(config, set=changes, models={"own": LogisticRegression()}, **features)
        return [(entry["test"], entry["play"]) for entry in run.results]

    assert figures("mine", features={"mine": corners}) == figures("own_corners")


def test_a_feature_of_scored_positions_is_measured_too():
    games = fliplab.selfplay(40)
    boards = fliplab.boards(games, "mover")[:, 44].reshape(-1, 64)
    lines = ["".join("-XO"[cell] for cell in board) + f" {board.sum()}" for board in boards]
    Path("scored.txt").write_text("\n".join(lines))

    config = {"positions": {"files": ["scored.txt"]}}
    table = rows(config, ["mine", "own_corners"], mine=corners).X_train
    assert table[:, 0].any() and (table[:, 0] == table[:, 1]).all()


def test_a_row_of_numbers_gives_columns_and_nan_drops_the_decision(config):
    def counts(own, opp):
        discs = np.bitwise_count(np.column_stack([own, opp])).astype(float)
        return np.where(discs > 10, np.nan, discs)

    data, whole = rows(config, ["n"], n=counts), rows(config, ["own_discs", "opp_discs"]).X_train
    assert data.columns == ["n_0", "n_1"]
    assert np.array_equal(data.X_train, whole[whole.max(axis=1) <= 10])


def test_a_feature_that_sees_the_move_gets_it_and_leaks_where_that_is_the_label(config):
    square = fliplab.Feature(lambda own, opp, move: move, sees_move=True)
    config["rows"]["label"] = "square"
    with pytest.warns(fliplab.LabWarning, match="give the answer away"):
        data = rows(config, ["played"], played=square)

    assert data.leaks == ["played"]
    assert (data.X_train[:, 0] == data.y_train).all()


def test_an_edit_that_shows_only_on_a_rare_board_makes_the_rows_anew(config):
    rare = rows(config, ["turn"]).train.boards[-1, 0]
    before = rows(config, ["own"], own=lambda own, opp: own == 1)
    after = rows(config, ["own"], own=lambda own, opp: own == rare)
    assert (before.X_train.sum(), after.X_train.sum()) == (0, 1)


def test_a_saved_model_plays_only_with_the_feature_that_it_was_trained_on(config):
    changes = {"rows.features": ["mine_after"], "models.logistic": {}}
    run = fliplab.run(config, set=changes, features={"mine": corners})

    def score(**features):
        model = fliplab.load_model(run.model("logistic").file, features=features)
        return fliplab.match(model, "random", games=200).score

    assert score(mine=lambda own, opp: corners(own, opp)) == run.results[1]["play"][0]["score"]
    with pytest.raises(fliplab.Error, match="has changed"):
        score(mine=lambda own, opp: corners(opp, own))
    with pytest.raises(fliplab.Error, match="unknown feature.*\n.*`features=`"):
        score()
    with pytest.raises(fliplab.Error, match="unknown feature.*\n.*`features=`"):
        fliplab.load_model(run.model("logistic").file).best_moves(fliplab.Board())


def test_a_feature_that_no_model_sees_is_warned_of(config):
    with pytest.warns(fliplab.LabWarning, match="`mine`") as caught:
        fliplab.run(config, features={"mine": corners})
    assert caught[0].filename == __file__
