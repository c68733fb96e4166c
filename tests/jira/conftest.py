import pytest
from support.jira_server import jira_server


@pytest.fixture(params=["cloud", "data center"])
def jira(request, monkeypatch):
    with jira_server(request.param == "cloud", monkeypatch) as site:
        yield site


@pytest.fixture
def cloud(monkeypatch):
    with jira_server(True, monkeypatch) as site:
        yield site


@pytest.fixture
def data_center(monkeypatch):
    with jira_server(False, monkeypatch) as site:
        yield site


@pytest.fixture
def mirror(room):
    """Sweep with no triage, and return the report."""
    return lambda *jql, **options: room.project.ingest_jira(*jql, triage=False, **options)
