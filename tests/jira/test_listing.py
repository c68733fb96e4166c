"""Paging skips nothing, whatever happens to Jira meanwhile."""

import random
from contextlib import closing
from pathlib import Path

import pytest
from support.jira_server import MINUTE, START
from support.loopback import Response

from copydesk.errors import JiraUnavailable, UsageError
from copydesk.settings import JiraSettings
from copydesk.sources.jira import listing
from copydesk.sources.jira.api import Api
from copydesk.sources.jira.connection import Connection
from copydesk.sources.jira.jql import project_jql, restriction_of
from copydesk.sources.jira.site import Site


def listed(jql="project = OBS"):
    site = Site.from_environment()
    with closing(Connection(site, JiraSettings(), Path(), print)) as connection:
        pages = listing.list_tickets(Api(site, connection, None), jql, 0)
        return [ticket for page in pages for ticket in page]


@pytest.mark.parametrize("seed", range(12))
def test_edits_and_deletions_during_a_sweep_skip_no_ticket(jira, seed):
    chance = random.Random(seed)
    jira.page_size, jira.empty_pages = chance.choice([1, 3, 7]), seed % 4 == 0
    jira.time_precision = chance.choice([1, 1000, MINUTE])
    gaps, time = chance.choice([[0], [0, 0, 0, 400, 90_000], [700, 9 * MINUTE]]), START
    for n in range(30):
        jira.add(f"Ticket {n}", at=(time := time + chance.choice(gaps)))
    jira.now, changes = time, [jira.edit, jira.edit, jira.delete] * 3

    def meddle(route, asked):
        if changes and route.startswith("search") and chance.random() < 0.5:
            changes.pop()(chance.choice(list(jira.issues.values())))

    jira.before = meddle
    tickets = listed()
    assert {ticket.id for ticket in tickets} >= set(jira.issues)
    first_sight = {ticket.id: place for place, ticket in reversed(list(enumerate(tickets)))}
    for place, ticket in enumerate(tickets):
        earlier = [number for number, row in jira.index.items() if row["updated"] < ticket.mark]
        assert all(first_sight[number] <= place for number in earlier)


def test_a_ticket_that_shows_a_later_time_than_it_is_indexed_under_misleads_nothing(jira):
    jira.page_size = 4
    issues = [jira.add(f"Ticket {n}") for n in range(12)]
    for stale in issues[2:4]:
        jira.edit(stale, indexed=False)
    tickets = listed()
    assert [ticket.id for ticket in tickets] == list(jira.issues)
    assert all(ticket.mark <= jira.index[issues[4]["id"]]["updated"] for ticket in tickets[:4])


@pytest.mark.parametrize(
    "projects", [["OBS"] * 50, ["OBS"] * 45 + ["ON"] * 25, ["OBS", "ON", "LAB"] * 25 + ["HR"]]
)
def test_one_minute_can_hold_more_changes_than_data_center_pages_through(
    data_center, monkeypatch, projects
):
    monkeypatch.setattr(listing, "_LAST_OFFSET", 20)
    data_center.page_size, data_center.last_offset = 6, 20
    for project in projects:
        data_center.add("Imported", project=project, at=START)
    assert sorted(ticket.id for ticket in listed("status = Open")) == list(data_center.issues)


def test_a_crowded_minute_that_cannot_be_listed_whole_is_an_error(data_center, monkeypatch):
    monkeypatch.setattr(listing, "_LAST_OFFSET", 20)
    data_center.page_size = 6
    for n in range(30):
        data_center.add(f"Imported {n}", at=START)
    nothing = Response(b'{"issues": [], "total": 0}')
    data_center.before = lambda _, asked: "id >" in asked.get("jql", "") and nothing
    with pytest.raises(JiraUnavailable, match="does not list all"):
        listed()


def test_a_page_token_that_repeats_ends_the_sweep(cloud):
    endless = b'{"issues": [], "isLast": false, "nextPageToken": "again"}'
    cloud.before = lambda route, _: route == "search/jql" and Response(endless)
    with pytest.raises(JiraUnavailable, match="no further page"):
        listed()


@pytest.mark.parametrize(
    ("jql", "restriction"),
    [
        ("project = A OR project = B order  by\ncreated DESC", "project = A OR project = B"),
        ('summary ~ "order by (\\" date" ORDER BY rank', 'summary ~ "order by (\\" date"'),
        ("labels = reorder AND summary ~ 'order by'", "labels = reorder AND summary ~ 'order by'"),
        ("ORDER BY created", "project is not EMPTY"),
    ],
)
def test_order_by_is_cut_off_but_not_inside_quotes(jql, restriction):
    assert restriction_of(jql) == restriction


@pytest.mark.parametrize("jql", ["project = A) OR (project = B", 'summary ~ "open'])
def test_jql_cannot_get_out_of_its_parentheses(jql):
    with pytest.raises(UsageError, match="at character"):
        restriction_of(jql)


def test_a_project_key_stays_one_value():
    assert project_jql('A" OR x = "\\') == 'project = "A\\" OR x = \\"\\\\"'
