"""Ratings, matches that stop early, and one's own players in the browser."""

import http.cookiejar
import json
import signal
import subprocess
import sys
import urllib.request
from pathlib import Path

import fliplab
import pytest
from sklearn.tree import DecisionTreeClassifier

SERVER = """
import fliplab, numpy as np

def last_square(planes):
    if planes[:, :2].sum() > 10 * len(planes):
        raise KeyError("too many discs")
    return np.tile(np.arange(64), (len(planes), 1)), np.zeros(len(planes))

network = fliplab.Network(last_square)
fliplab.serve(players={"mine": fliplab.mcts(network, 2), "alone": network}, port=0, dir="lab")
"""


def test_a_rating_is_that_of_the_command(command):
    expected = command("rate", "weights:swh", "--seed", 2, "--within", 40)["ratings"][0]
    assert vars(fliplab.rate("weights:swh", seed=2, within=40)) == expected


def test_checkpoints_give_a_table_and_a_curve_over_their_steps():
    rated = fliplab.rate({step: fliplab.mcts(simulations=step) for step in (2, 20, 60)}, within=60)
    assert rated[2].high < rated[60].low and rated[20].player == "20"
    assert rated.to_pandas()["rating"].tolist() == [rating.rating for rating in rated]
    rated.save_curve("curve.svg")
    assert ">step<" in Path("curve.svg").read_text() and "<img" in rated._repr_html_()

    hostile = fliplab.rate({"<b>": "random", "b": "top1"}, within=100)
    assert "<b>" not in hostile._repr_html_()
    assert fliplab.rate(["random", "top1"], within=100)[-1].rating == hostile["b"].rating


def test_a_match_stops_once_it_is_clear():
    played = fliplab.match("random", "engine:1", until_clear=True)
    assert played.winner == "engine:1" and played.games < 100


@pytest.fixture
def server(tmp_path):
    """The process of a server, and a function that posts to it."""
    process = subprocess.Popen(
        [sys.executable, "-c", SERVER], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )
    cookies = urllib.request.HTTPCookieProcessor(http.cookiejar.CookieJar())
    browser = urllib.request.build_opener(urllib.request.ProxyHandler({}), cookies)
    with process:
        url = process.stdout.readline().strip()
        browser.open(url).close()

        def post(path, **body):
            address, headers = url.split("?")[0] + path, {"Content-Type": "application/json"}
            with browser.open(
                urllib.request.Request(address, json.dumps(body).encode(), headers)
            ) as reply:
                return json.load(reply)

        yield process, post
        process.kill()


@pytest.mark.skipif(sys.platform == "win32", reason="sends a signal")
def test_the_board_offers_plays_and_consults_own_players_until_ctrl_c(server):
    process, post = server
    offer = post("api/players")
    names = [player["name"] for player in offer["named"]]
    assert names[:3] == ["mine", "alone", "random"] and offer["judge"] == "mine"
    assert post("api/reply", player="mine", moves="f5") == "f6"
    assert post("api/analysis", player="mine", moves="f5")["unit"] == "win_probability"
    assert post("api/analysis", player="alone", moves="f5")["moves"][0]["move"] == "f6"

    process.send_signal(signal.SIGINT)
    assert process.wait(10) == 0


def test_an_exception_of_a_served_network_ends_the_call_with_its_traceback(server):
    process, post = server
    with pytest.raises(OSError):
        post("api/reply", player="mine", moves="f5d6c3d3c4f4f6f3")
    assert process.wait(10) == 1 and "in last_square" in process.stderr.read()


def test_the_board_does_not_offer_an_estimator_that_it_cannot_open(server):
    _, post = server
    config = {"games": {"count": 50}, "rows": {"label": "move", "features": ["flips"]}}
    config["models"] = {"logistic": {}}
    fliplab.run(config, models={"pickled": DecisionTreeClassifier(max_depth=2)}, dir="lab")

    [run] = post("api/players")["runs"]
    assert [model["label"] for model in run["models"]] == ["logistic"]
    assert post("api/reply", player=run["models"][0]["file"], moves="f5") in ["d6", "f4", "f6"]
