import os
import signal

import pytest
from hypothesis import settings
from support.newsroom import FAULT, MANUAL, PICNIC, Newsroom

_OWN_VARIABLES = ("WIKI_", "COPYDESK_", "PREFECT_", "OPENAI_", "ANTHROPIC_", "JIRA_")

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def own_environment(tmp_path_factory):
    """No test may reach the developer's models, keys, namespaces or Prefect server."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(_OWN_VARIABLES):
                patch.delenv(name)
        patch.setenv("PREFECT_HOME", str(tmp_path_factory.mktemp("prefect")))
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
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
