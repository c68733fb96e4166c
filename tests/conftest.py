import difflib
import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings
from support.newsroom import FAULT, MANUAL, PICNIC, Newsroom

_OWN_VARIABLES = ("WIKI_", "COPYDESK_", "PREFECT_", "OPENAI_", "ANTHROPIC_", "GEMINI_", "JIRA_")
_OWN_VARIABLES += ("CLAUDE", "CODEX_")  # the tests may be run by a coding agent

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--regenerate", action="store_true", help="rewrite generated files instead of checking them"
    )
    parser.addoption(
        "--api-examples", type=int, default=5, help="generated requests for each route of the API"
    )


def pytest_itemcollected(item):
    """Marks the tests that start Prefect or Dask (all in flows/), or Chromium."""
    in_flows = item.path.is_relative_to(Path(__file__).parent / "flows")
    if in_flows or "browser" in item.fixturenames:
        item.add_marker(pytest.mark.slow)


@pytest.fixture
def check_generated(request):
    """Fails unless a committed file holds the text. With --regenerate, writes the text there."""

    def check(path, text):
        if request.config.getoption("--regenerate"):
            path.write_text(text, "utf-8")
        committed = path.read_text("utf-8")
        if committed != text:
            changes = difflib.unified_diff(committed.split("\n"), text.split("\n"), lineterm="")
            test = request.node.nodeid.partition("::")[0]
            remedy = f"{path.name} is stale. Run `pytest {test} --regenerate`, and read the diff."
            pytest.fail("\n".join([remedy, *changes]), pytrace=False)

    return check


@pytest.fixture(autouse=True, scope="session")
def own_environment(tmp_path_factory):
    """No test may reach the developer's models, keys, namespaces or Prefect server."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(_OWN_VARIABLES):
                patch.delenv(name)
        patch.setenv("PREFECT_HOME", str(tmp_path_factory.mktemp("prefect")))
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture(autouse=True, scope="session")
def interruptible():
    """A background job ignores Ctrl-C, and so would the commands that tests interrupt."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def room(tmp_path):
    return Newsroom(tmp_path.resolve())


@pytest.fixture
def filled(room):
    """Two documents that belong and one that does not, not yet ingested."""
    for name, text in {"manual.md": MANUAL, "fault.md": FAULT, "picnic.md": PICNIC}.items():
        room.drop(name, text)
    return room
