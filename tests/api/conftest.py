from pathlib import Path

import pytest
from support.newsroom import FAULT, MANUAL, PICNIC, TOPIC, Newsroom
from support.team import serving

SENSITIVE = (
    "# Staff appraisal\n\nThe Quillfeather appraisal of the telescope's operator is CONFIDENTIAL.\n"
)
MINUTES = "# Dome minutes\n\nThe Tamarind committee met in the dome about the Halden Telescope.\n"


@pytest.fixture(scope="session")
def newsroom(tmp_path_factory):
    """One document in each state: admitted, archived, discarded, pending and sensitive."""
    room = Newsroom(tmp_path_factory.mktemp("team").resolve())
    with (room.root / "charter.yaml").open("a") as charter:
        charter.write("sensitive: [CONFIDENTIAL]\n")
    texts = {"manual": MANUAL, "minutes": MINUTES, "picnic": PICNIC, "fault": FAULT}
    for name, text in (texts | {"appraisal": SENSITIVE}).items():
        room.drop(f"{name}.md", text)
    decisions = {"manual.md": "admit", "minutes.md": "archive", "picnic.md": "discard"}
    room.review(room.propose(), decisions)
    room.project.link("archive/dome-minutes", TOPIC)
    room.edit(TOPIC, "## ", "See [the record](../archive/dome-minutes.md) of the dome.\n\n## ")
    return room


@pytest.fixture
def room(newsroom, tmp_path):
    return newsroom.copy_to(tmp_path / "server")


@pytest.fixture
def team(room):
    with serving(room) as team:
        yield team


@pytest.fixture(scope="session")
def unchanged(newsroom, tmp_path_factory):
    """A server for the tests that leave its wiki as it is."""
    with serving(newsroom.copy_to(tmp_path_factory.mktemp("unchanged"))) as team:
        yield team


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """On one worker, so that the wiki is made once."""
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.xdist_group("api"))
