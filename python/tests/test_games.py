import copy
import pickle
from pathlib import Path
from xml.etree import ElementTree

import fliplab
import numpy as np
import pytest
from fliplab import Board
from sklearn.ensemble import HistGradientBoostingClassifier

# The shortest game, which Black wins by 13 discs to none.
WIPEOUT = "e6f4e3f6g5d6e7f5c5"


def test_a_board_follows_the_rules():
    def perft(board, depth):
        return sum(perft(board.after(mv), depth - 1) for mv in board.legal_moves()) if depth else 1

    assert [perft(Board(), depth) for depth in range(1, 6)] == [4, 12, 56, 244, 1396]
    assert (Board(WIPEOUT).result, Board(WIPEOUT).to_move) == (64, None)

    board = Board()
    board.play(37)
    assert board == Board("F5") == Board(["f5"]) != Board()
    assert board.to_numpy()[3:5, 3:6].tolist() == [[-1, 1, 0], [1, 1, 1]]
    assert (board.to_numpy("mover") == -board.to_numpy()).all()
    assert (board.to_move, board.discs("white"), board.undo()) == ("white", 1 << 27, "f5")


@pytest.mark.parametrize(
    "board", [Board("f5 d6"), Board("b2", "tictactoe"), Board("2 1", "stones", pile=9, take=2)]
)
def test_a_board_is_copied_pickled_and_printed_as_itself(board):
    assert copy.deepcopy(board) == pickle.loads(pickle.dumps(board)) == eval(repr(board)) == board


def test_a_board_draws_its_discs():
    paths = ElementTree.fromstring(Board("f5d6c3")._repr_svg_()).findall(".//{*}path")
    dots = [path.get("d").count("M") for path in paths if path.get("stroke-linecap")]
    # Black's discs, White's, and the legal moves.
    assert dots == [5, 2, 4]


@pytest.mark.parametrize(
    "games",
    [
        # More than one part of a dataset.
        {"count": 70_000},
        {"count": 300, "black": "top3", "white": "weights:swh", "keep": "white-wins"},
    ],
)
def test_selfplay_gives_the_games_of_the_command(games, command):
    keys = "\n".join(f"games.{key} = {value!r}" for key, value in games.items())
    Path("games.toml").write_text(f"seed = 7\n{keys}")
    command("generate", "games.toml")
    command("convert", *Path("datasets").glob("othello*"), "--to", "games.txt")

    def numbers(line):
        moves = line.split()[0].lower().encode()
        squares = [moves[at] - 97 + 8 * (moves[at + 1] - 49) for at in range(0, len(moves), 2)]
        return squares + [-1] * (60 - len(squares))

    played = fliplab.selfplay(seed=7, **games)
    assert played.dtype == np.int8
    assert played.tolist() == list(map(numbers, Path("games.txt").read_text().splitlines()))
    assert np.array_equal(fliplab.read_games("games.txt"), played)


@pytest.mark.parametrize("view", ["black", "mover", "legal"])
def test_the_boards_are_those_after_each_move_and_empty_past_the_end(view):
    games = fliplab.selfplay(300)
    assert (games == -1).any()

    for game, boards in zip(games, fliplab.boards(np.asfortranarray(games), view), strict=True):
        board = Board()
        for move, squares in zip(game[game >= 0], boards, strict=False):
            board.play(move)
            assert (squares == board.to_numpy(view)).all()
        assert not boards[game < 0].any()


def test_a_file_gives_its_moves_results_and_tags():
    moves = "1. E6 F4 2. E3 F6 3. G5 D6 4. E7 F5 5. C5"
    pgn = f'[Black "Zoë"]\n[Result "64-0"]\n\n{moves}\n\n[Black "B"]\n\n1. F5 D6\n'
    Path("games.pgn").write_text(pgn, encoding="utf-16", newline="\r\n")

    games = fliplab.read_games(Path("games.pgn"))
    assert list(games) == [Board(WIPEOUT), Board("f5d6")]
    assert np.array_equal(games.results, [64, np.nan], equal_nan=True)
    assert games.tags[0]["Black"] == "Zoë"

    Path("empty.pgn").touch()
    with pytest.raises(fliplab.Error, match="no game.*\n.*empty.pgn"):
        fliplab.read_games("empty.pgn")


def test_a_function_plays_the_games_of_the_built_in_player_that_it_copies(command):
    def greedy(board):
        moves, side = board.legal_moves(), board.to_move
        return max(moves, key=lambda move: board.after(move).discs(side).bit_count())

    ours = fliplab.match(greedy, "random", games=200, seed=3)
    theirs = command("match", "top1", "random", "--games", 200, "--seed", 3)
    assert (ours.score, ours.low, ours.wins) == (theirs["score"], theirs["low"], theirs["wins"])
    assert np.array_equal(fliplab.selfplay(50, black=Board.legal_moves), fliplab.selfplay(50))


def test_a_model_plays_in_few_calls_the_games_that_it_would_move_by_move(config):
    class Counted(HistGradientBoostingClassifier):
        calls = 0

        def predict_proba(self, rows):
            self.calls += 1
            return super().predict_proba(rows)

    model = fliplab.run(config, models={"own": Counted(max_iter=10)}).model("own")
    model.estimator.calls = 0
    fliplab.match(model, "weights:swh", games=2000, save="batched.txt")
    assert model.estimator.calls < 200

    fliplab.match(model.best_moves, "weights:swh", games=40, save="single.txt")
    batched, single = fliplab.read_games("batched.txt"), fliplab.read_games("single.txt")
    assert np.array_equal(batched.moves[:40], single.moves)


def test_a_config_can_name_a_function_or_a_model_as_a_player(config):
    model = fliplab.run(config, set={"models.logistic": {}}).model("logistic")
    players = {"first": lambda board: board.legal_moves()[0], "earlier": model}
    changes = {
        "games.white": "first,epsilon=0.5",
        "play.opponents": ["earlier"],
        "rows.side": "black",
    }

    run = fliplab.run(config, set=changes, players=players)
    assert run.results[0]["play"][0]["high"] < 0.5


def test_a_model_of_a_small_game_brings_its_game_along():
    config = {"games": {"game": "tictactoe"}, "rows": {"features": ["squares_after"]}}
    config["rows"]["teacher"] = "perfect"
    model = fliplab.run(config, set={"models.tree": {}}).model("tree")

    assert fliplab.match(model, "perfect").wins == 0
    with pytest.raises(fliplab.Error, match="plays tictactoe, not othello"):
        fliplab.selfplay(1, black=model)


def test_analysis_and_solving_agree_with_plain_minimax(command):
    def best(board, sign):
        if board.to_move is None:
            return sign * board.result
        values = [best(board.after(move), sign) for move in board.legal_moves()]
        return max(values) if (board.to_move == "black") == (sign == 1) else min(values)

    for game in fliplab.selfplay(5, full_board=True):
        board = Board(game[:53])
        expected = best(board, 1 if board.to_move == "black" else -1)
        assert fliplab.solve(board)["positions"][0]["score"] == expected

        analysis = fliplab.analyse(board, "engine:1")
        assert analysis["positions"][-1]["moves"][0]["value"] == expected
    assert analysis == command("analyse", board.transcript, "--with", "engine:1")


AFTER_F5 = "-" * 27 + "OX" + "-" * 6 + "XXX" + "-" * 26


def test_a_board_can_begin_at_a_position_and_keeps_it_when_it_is_copied():
    whole = Board("f5d6")
    for text in (f"{AFTER_F5} O", "8/8/8/3ppp2/3Pp3/8/8/8 w", str(Board("f5"))):
        board = Board(text).after("d6")
        assert (board.to_numpy() == whole.to_numpy()).all()
        assert (board.start, board.transcript, board.to_move) == (f"{AFTER_F5} O", "d6", "black")
        assert pickle.loads(pickle.dumps(board)) == eval(repr(board)) == board != whole

    values = [
        fliplab.analyse(each, "engine:2")["positions"][-1]["moves"] for each in (board, whole)
    ]
    assert values[0] == values[1]
    with pytest.raises(fliplab.Error, match="63 cells"):
        Board(AFTER_F5[1:] + " O")


def test_games_in_memory_are_the_games_of_a_run_with_their_tags():
    moves = fliplab.selfplay(40)
    tags = [{"Black": "Ann" if n < 10 else "Bo", "Date": str(1990 + n % 2)} for n in range(40)]
    games = fliplab.Games(moves, np.full(40, np.nan), tags)
    config = {"rows": {"label": "square", "where": "turn == 5"}, "breakdown": ["black"]}

    def rows(**arguments):
        baseline = fliplab.run(config, **arguments).results[0]
        return {group["value"]: group["rows"] for group in baseline["breakdown"]}

    everything = {"split.folds": 2}
    assert rows(games=games, set=everything) == {"Bo": 30, "Ann": 10}
    assert rows(games=games[np.arange(40) < 15], set=everything) == {"Ann": 10, "Bo": 5}
    assert rows(set={"games": games[10:], "split.test_files": games[:4]}) == {"Ann": 4}

    data = fliplab.dataset({"rows": {"label": "square"}, "split": {"test": 0}}, games=moves)
    assert data.y_train.tolist() == moves[moves >= 0].tolist()
