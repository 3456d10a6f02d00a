"""The tests run against the installed wheel, each in a folder of its own."""

import json
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def config():
    return {
        "games": {"count": 300},
        "rows": {"label": "outcome", "features": ["own_corners_after", "opp_mobility_after"]},
        "play": {"opponents": ["random"], "games": 200},
    }


@pytest.fixture
def command():
    """Runs the `fliplab` that the wheel installs, and returns its JSON or else its error."""

    def call(*arguments):
        program = Path(sys.executable).with_name("fliplab")
        done = subprocess.run(
            [program, *map(str, arguments), "--json"], capture_output=True, text=True, check=False
        )
        return done.stderr if done.returncode else json.loads(done.stdout)

    return call


@pytest.fixture
def script():
    """Runs code in a new interpreter, and returns what it prints."""

    def call(code):
        return subprocess.check_output([sys.executable, "-B", "-c", code], text=True).strip()

    return call
