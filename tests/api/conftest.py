import pytest
from support.newsroom import FAULT, MANUAL, PICNIC, Newsroom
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
    return room


@pytest.fixture
def room(newsroom, tmp_path):
    return newsroom.copy_to(tmp_path / "server")


@pytest.fixture
def team(room):
    with serving(room) as team:
        yield team
