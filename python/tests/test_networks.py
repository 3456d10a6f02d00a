"""Networks as players, tree search, and training data."""

import pickle
import sys
from collections import Counter

import fliplab
import numpy as np
import pytest
from fliplab import Board, Network, batches, mcts
from sklearn.linear_model import LogisticRegression

CORNERS = np.isin(np.arange(64), [0, 7, 56, 63]).astype(np.float32)


def corners(planes):
    """Likes the corners, and thinks that they decide the game."""
    lead = (planes[:, 0] - planes[:, 1]).reshape(-1, 64) @ CORNERS
    return np.tile(CORNERS, (len(planes), 1)), lead / 4


def planes_of(board):
    mover = board.to_numpy("mover")
    return np.stack([mover == 1, mover == -1, board.to_numpy("legal")]).astype(np.float32)


def decisions(games):
    """Each position of the games, with its move and its mover's result."""
    for row in np.asarray(games):
        board, result = Board(), np.sign(Board(row).result)
        for move in row[row >= 0]:
            yield planes_of(board), move, result if board.to_move == "black" else -result
            board.play(move)


def all_of(stream):
    return fliplab.Batch(*map(np.concatenate, zip(*stream, strict=True)))


def test_a_network_sees_the_board_from_the_movers_side_and_plays_its_likeliest_legal_move():
    seen = []

    def last_square(planes):
        seen.append(planes)
        return np.tile(np.arange(64), (len(planes), 1)), np.zeros((len(planes), 1))

    board = Board("f5d6c3")
    position = fliplab.analyse(board, Network(last_square))["positions"][-1]
    assert position["moves"][0]["move"] == board.legal_moves()[-1]
    assert sum(move["value"] for move in position["moves"]) == pytest.approx(1)
    assert any(np.array_equal(planes, [planes_of(board)]) for planes in seen)
    assert seen[0].dtype == np.float32


def test_a_search_makes_a_network_stronger_in_large_batches_and_alike_on_any_threads():
    sizes = []
    network = Network(lambda planes: sizes.append(len(planes)) or corners(planes))
    one, two = (fliplab.match(mcts(network, 32), network, games=200, threads=n) for n in (1, 2))
    assert one == two and one.low > 0.5 and one.winner == one.a
    assert np.median(sizes) > 80


@pytest.mark.parametrize("rules", [dict(game="tictactoe"), dict(game="stones", pile=10)])
def test_a_network_that_knows_nothing_is_enough_to_solve_the_small_games(rules):
    shapes, actions = set(), 9 if rules["game"] == "tictactoe" else 4

    def blank(planes):
        shapes.add(planes.shape[1:])
        return np.zeros((len(planes), actions)), np.zeros(len(planes))

    assert fliplab.match(mcts(Network(blank), 3000), "perfect", games=20, **rules).score == 0.5
    assert shapes == {(3, 3, 3) if actions == 9 else (3, 1, 11)}

    games = fliplab.selfplay(5, black=mcts(), white=mcts(), targets=True, **rules)
    assert all_of(batches(games, augment=True)).policy.shape == ((games.moves >= 0).sum(), actions)
    assert games[0].result == games.results[0]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda p, v: (np.zeros((len(p), 65)), v), r"shape \[\d+, 65\], where \[\d+, 64\]"),
        (lambda p, v: (p, p), r"values have the shape \[\d+, 64\]"),
        (lambda p, v: (p * np.nan, v), "logit NaN, where a finite number"),
        (lambda p, v: (p - np.inf, v), "every legal move the logit -inf"),
        (lambda p, v: (p, v + 1.5), "value 1.5, where a number from -1 to 1"),
        (lambda p, v: (p, v * np.nan), "value NaN"),
    ],
)
def test_a_wrong_answer_of_a_network_is_refused_with_what_was_expected(change, expected):
    with pytest.raises(fliplab.Error, match=expected):
        fliplab.match(mcts(Network(lambda planes: change(*corners(planes)))), "random", games=4)


def test_a_network_may_mask_moves_itself_and_its_exception_keeps_its_traceback():
    def masking(planes):
        logits, values = corners(planes)
        return np.where(planes[:, 2].reshape(-1, 64), logits, -np.inf).squeeze(), values.squeeze()

    plain, masked = (fliplab.selfplay(3, black=mcts(Network(it), 8)) for it in (corners, masking))
    assert np.array_equal(plain, masked)

    with pytest.raises(ZeroDivisionError) as raised:
        fliplab.rate(mcts(Network(lambda planes: 1 / 0)))
    assert raised.traceback[-1].name == "<lambda>"
    with pytest.raises(TypeError, match="logits, values"):
        fliplab.rate(Network(lambda planes: corners(planes)[0]))
    with pytest.raises(ValueError, match="1,000,000"):
        mcts(simulations=10**7)


def test_an_estimator_guides_a_search_in_batches_as_the_built_in_model_does(config):
    calls = []

    class Counting(LogisticRegression):
        def predict_proba(self, rows):
            calls.append(len(rows))
            return super().predict_proba(rows)

    config |= {"models": {"logistic": {}}, "play": False}
    run = fliplab.run(config, models={"own": Counting(tol=1e-10)})
    for searching in (lambda it: fliplab.search(it, 2, exact=0), lambda it: mcts(it, 8, prior=it)):
        calls.clear()
        own, built_in = (
            fliplab.match(searching(run.model(name)), "random", games=200)
            for name in ("own", "logistic")
        )
        assert own.low > 0.6 and own.score == pytest.approx(built_in.score, abs=0.03)
        assert 0 < len(calls) < 2000


def test_a_config_names_a_search_and_searches_on_a_named_network(config):
    config["play"] = {"opponents": ["mine", "mcts:4,eval=net"], "games": 20}
    players = {"net": Network(corners), "mine": mcts(Network(corners), 4)}
    first, second = fliplab.run(config, players=players).results[-1]["play"]
    assert first | {"opponent": ""} == second | {"opponent": ""}

    with pytest.raises(fliplab.Error, match="cannot be guided by a search"):
        fliplab.run(config, players={"a": mcts("b"), "b": mcts("a")})


def test_batches_have_each_position_once_with_its_move_and_its_result():
    games = fliplab.selfplay(30)
    sizes = [len(batch.value) for batch in batches(games, 500)]
    assert set(sizes[:-1]) == {500}

    found = Counter(
        (planes.tobytes(), *np.flatnonzero(policy == 1), value)
        for planes, policy, value in zip(*all_of(batches(games, 500)), strict=True)
    )
    assert found == Counter((planes.tobytes(), *rest) for planes, *rest in decisions(games))

    one, again, other = (all_of(batches(games, seed=seed)).planes for seed in (1, 1, 2))
    assert np.array_equal(one, again) and not np.array_equal(one, other)


def test_augmenting_turns_a_position_and_its_policy_alike_in_all_eight_ways():
    games = fliplab.selfplay(10, black=mcts(), white=mcts(), targets=True)

    def stacked(augment):
        planes, policy, _ = all_of(batches(games, augment=augment))
        return np.concatenate([planes, policy.reshape(-1, 1, 8, 8)], axis=1)

    ways = Counter()
    for plain, turned in zip(stacked(False), stacked(True), strict=True):
        images = [np.rot90(it, n, (1, 2)) for it in (plain, plain[:, ::-1]) for n in range(4)]
        ways[[np.array_equal(image, turned) for image in images].index(True)] += 1
    assert len(ways) == 8 and min(ways.values()) > 40


def test_targets_are_those_of_the_same_games_and_only_of_searched_moves():
    settings = dict(black=mcts(Network(corners), 16), white="random", random_plies=4)
    games = pickle.loads(pickle.dumps(fliplab.selfplay(40, targets=True, **settings)))
    assert np.array_equal(games.moves, fliplab.selfplay(40, **settings))

    planes, policy, _ = all_of(batches([games[:10], games[10:]]))
    assert (
        np.allclose(policy.sum(axis=1), 1) and not policy[planes[:, 2].reshape(-1, 64) == 0].any()
    )

    # By hand, from the last move of one game back to its first.
    row, (values, _), expected = games.moves[0], games.targets[0], {}
    target = np.sign(games.results[0])
    for turn in reversed(range(4, len(values))):
        if (board := Board(row[:turn])).to_move == "black":
            target = 0.25 * values[turn] + 0.75 * target
            expected[planes_of(board).tobytes()] = pytest.approx(target, abs=1e-5)
    planes, _, value = all_of(batches(games[:1], bootstrap=0.25))
    assert dict(zip(map(np.ndarray.tobytes, planes), value, strict=True)) == expected

    with pytest.raises(fliplab.Error, match="no targets"):
        fliplab.selfplay(2, targets=True)
    with pytest.raises(fliplab.Error, match="another game"):
        batches(fliplab.Games(games.moves[1:], games.results[1:], [], games.targets))


def test_the_batches_of_a_split_have_the_boards_of_its_rows(config):
    config["rows"]["where"] = "turn > 40"
    data, squares = fliplab.dataset(config), np.uint64(1) << np.arange(64, dtype=np.uint64)
    for split in ("train", "test"):
        planes = all_of(batches(config, split=split)).planes
        boards = planes[:, :2].reshape(-1, 2, 64).astype(np.uint64) @ squares
        assert sorted(boards.tolist()) == sorted(getattr(data, split).boards.tolist())

    with pytest.raises(ValueError, match="split="):
        batches(config)
    with pytest.raises(fliplab.Error, match="teacher"):
        batches(config, split="train", set={"rows.teacher": "top1"})


def test_a_faulty_game_is_refused_at_once_and_one_without_a_result_is_left_out():
    games = fliplab.selfplay(3)
    games[1, 30:] = -1
    with pytest.warns(fliplab.LabWarning, match="left out 1 game"):
        assert len(all_of(batches(games)).value) == (games[[0, 2]] >= 0).sum()
    games[2, 5] = 27
    with pytest.raises(fliplab.Error, match="(?s)move 6, d4, is illegal.*row 2"):
        batches(games)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory in Linux's unit")
def test_three_million_positions_stream_through_little_memory(script):
    code = """
import fliplab, resource
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
games, before = fliplab.selfplay(51_000), peak()
print(sum(len(batch.value) for batch in fliplab.batches(games)), (peak() - before) // 1000)"""
    positions, megabytes = map(int, script(code).split())
    assert positions > 3_000_000 and megabytes < 100


def test_a_board_is_a_key_and_comes_back_from_its_array():
    assert len({Board("f5d6"), Board("f5").after("d6"), Board("f5f6")}) == 2
    for game in ("othello", "tictactoe"):
        row = fliplab.selfplay(1, game=game)[0]
        for board in (Board(row[:turn], game) for turn in range((row >= 0).sum())):
            again = Board(board.to_numpy().astype(float), to_move=board.to_move)
            assert np.array_equal(planes_of(again), planes_of(board)) and again.game == game

    with pytest.raises(TypeError, match="to_move"):
        Board(Board().to_numpy())
    with pytest.raises(ValueError, match="not 2"):
        Board(2 * np.eye(8), to_move="black")
    with pytest.raises(fliplab.Error, match="no game of tic-tac-toe"):
        Board(np.eye(3), to_move="white")


def test_a_network_has_the_name_that_it_is_given():
    assert "<new>" in repr(fliplab.match(Network(corners, name="new"), Network(corners), games=2))


def test_a_beginners_mistakes_with_a_network_are_named():
    with pytest.raises(TypeError, match="its logits before its values"):
        fliplab.match(Network(lambda planes: corners(planes)[::-1]), "random", games=2)
    with pytest.raises(fliplab.LabWarning, match="random_plies=8"):
        fliplab.selfplay(20, black="top1", white="top1")
