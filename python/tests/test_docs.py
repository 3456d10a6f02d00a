import pydoc
import re
from pathlib import Path

import fliplab
import nbclient
import nbformat
import pytest

PROJECT = Path(__file__).parents[2]


@pytest.mark.filterwarnings("default")
def test_the_examples_of_the_manual_run_and_it_names_the_whole_api():
    page = (PROJECT / "docs/python.md").read_text()
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})  # noqa: S102

    for name in fliplab.__all__:
        assert re.search(rf"(`|fliplab\.){name}\b", page), name
        assert getattr(fliplab, name).__doc__


def test_the_notebook_runs_and_draws_its_runs_and_boards():
    notebook = nbformat.read(PROJECT / "examples/own_model.ipynb", as_version=4)
    nbclient.execute(notebook)

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert {"text/html", "image/svg+xml"} <= {
        kind for own in outputs for kind in own.get("data", {})
    }


def test_nothing_is_public_but_what_is_listed():
    assert [name for name in dir(fliplab) if not name.startswith("_")] == fliplab.__all__


def test_the_help_shows_no_internals():
    for name in fliplab.__all__:
        text = pydoc.render_doc(getattr(fliplab, name), renderer=pydoc.plaintext)
        assert not re.search("_SupportsArray|_native|open_fit", text), name

    for made_by_the_lab in (fliplab.Model, fliplab.Run):
        with pytest.raises(TypeError, match="comes from"):
            made_by_the_lab("model.json")
