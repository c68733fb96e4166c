"""Reaching Jira: tokens, certificates, proxies, throttling, and where the token goes."""

import json
import logging
import ssl

import pytest
import trustme
from support.jira_server import CLOUD_ID, TOKEN, jira_server, refusal
from support.loopback import Response, serve

from copydesk.errors import JiraUnavailable, UsageError
from copydesk.sources.jira.site import Site


def test_the_command_sweeps_and_leaves_the_token_nowhere(room, jira):
    jira.add("Dome shutter jams", f"The dome shutter motor failed. Try {TOKEN} to log in.")
    jira.add("Not ours", project="HR")
    out, err = room.run("ingest-jira", "--project", "OBS", "--no-triage", "--json")
    header = json.loads(out)
    assert (header["mode"], header["counts"]["applied"]) == ("auto", 1)
    assert TOKEN not in out + err and room.files_with(TOKEN) == []


def test_an_expired_token_is_refused_before_anything_is_written(room, jira):
    jira.expired = True
    assert "may have expired" in room.run("ingest-jira", status=2)[1]
    assert not (room.root / ".copydesk").exists()


def test_a_token_that_expires_midway_fails_the_run_and_skips_nothing(jira, mirror):
    jira.page_size = 3
    for n in range(9):
        jira.add(f"Ticket {n}")
    jira.before = lambda *_: setattr(jira, "expired", len(jira.requests) > 7)
    first = mirror()
    assert 0 < len(first.entries) < 9 and "may have expired" in first.failures[0]
    jira.expired, jira.before = False, lambda *_: None
    assert len(mirror().entries) == 9 - len(first.entries)


def test_a_scoped_token_goes_through_the_gateway_and_tickets_keep_their_site(room, cloud, mirror):
    cloud.scoped = True
    cloud.add("Dome shutter jams")
    with pytest.raises(UsageError, match="does not accept"):
        mirror()
    room.settings = {"jira": {"gateway": f"{cloud.url}/gateway"}}
    assert [entry.source_uri for entry in mirror().entries] == [f"{cloud.url}/browse/OBS-1"]


def test_with_the_gateway_as_the_instance_tickets_are_cited_at_their_site(
    room, cloud, mirror, monkeypatch
):
    monkeypatch.setenv("JIRA_INSTANCE", f"{cloud.url}/gateway/ex/jira/{CLOUD_ID}")
    cloud.scoped = True
    issue = cloud.add("Dome shutter jams", "The dome shutter motor failed in the cold.")
    site, cloud.base_url = cloud.base_url, None
    (before,) = mirror().entries
    assert "/gateway/" in before.source_uri
    cloud.base_url = site
    cloud.comment(issue, "A heater was fitted.")
    mirror()
    (page,) = (room.wiki / "sources").glob("obs-1*.md")
    assert f"{site}/browse/OBS-1" in page.read_text()
    assert before.source_uri not in page.read_text()
    assert room.project.status().sources.admitted == 1


def test_a_token_that_lacks_a_scope_is_told_which_it_needs(room, cloud):
    lacking = Response(b'{"code": 401, "message": "Unauthorized; scope does not match"}', 401)
    cloud.before = lambda route, _: route == "search/jql" and lacking
    err = room.run("ingest-jira", status=2)[1]
    assert "read:jira-work" in err
    assert "expired" not in err


def test_bad_jql_shows_jiras_own_message(room, jira):
    err = room.run("ingest-jira", "--jql", "colour = red", status=2)[1]
    assert "Field 'colour' does not exist" in err


def test_retry_after_is_honoured(jira, mirror, monkeypatch):
    jira.add("Dome shutter jams")
    waits, answers = [], [refusal(503), refusal(429, **{"Retry-After": "37"})]
    monkeypatch.setattr("tenacity.nap.time.sleep", waits.append)
    jira.before = lambda route, _: route.startswith("search") and answers and answers.pop()
    assert mirror().applied == {"admit": 1}
    assert waits[0] == 37 and 0 < waits[1] < 37


def test_a_jira_that_is_down_is_exit_1(room, jira):
    jira.before = lambda *_: refusal(503, "Maintenance")
    err = room.run("ingest-jira", status=1, env={"COPYDESK_JIRA__RETRIES": "0"})[1]
    assert "503" in err and "Maintenance" in err


def test_no_redirect_is_followed_and_no_error_repeats_the_token(jira, mirror, caplog):
    caplog.set_level(logging.DEBUG)
    elsewhere = []
    with serve(lambda request: elsewhere.append(request) or Response(b"{}")) as other:
        moved = refusal(307, f"Bad {TOKEN}", Location=f"{other}/login")
        jira.before = lambda route, _: route.startswith("search") and moved
        with pytest.raises(JiraUnavailable, match="leading to") as raised:
            mirror()
    assert elsewhere == [] and TOKEN not in str(raised.value) + caplog.text


def test_a_private_ca_is_trusted_once_it_is_named(room, mirror, monkeypatch):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(room.root / "our-ca.pem")
    with jira_server(False, monkeypatch, tls) as jira:
        jira.add("Dome shutter jams")
        with pytest.raises(UsageError, match=r"jira\.ca_bundle"):
            mirror()
        room.settings = {"jira": {"ca_bundle": "our-ca.pem"}}
        assert mirror().applied == {"admit": 1}


def test_a_proxy_is_used(data_center, mirror, monkeypatch):
    data_center.add("Dome shutter jams")
    passed = []
    with serve(lambda request: passed.append(request.path) or data_center(request)) as proxy:
        for name, value in {"http_proxy": proxy, "no_proxy": ""}.items():
            monkeypatch.setenv(name, value)
            monkeypatch.setenv(name.upper(), value)
        assert len(mirror(mode="dry-run").entries) == 1
    assert len(passed) == len(data_center.requests)


def test_an_address_copied_from_the_browser_and_a_pasted_token_work(jira, mirror, monkeypatch):
    jira.add("Dome shutter jams")
    monkeypatch.setenv("JIRA_INSTANCE", f"{jira.env['JIRA_INSTANCE']}/browse/OBS-1?x=1")
    monkeypatch.setenv("JIRA_API_TOKEN", f" {TOKEN}\r\n")
    assert mirror().entries[0].source_uri == f"{jira.env['JIRA_INSTANCE']}/browse/OBS-1"


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("JIRA_INSTANCE", "", "set JIRA_INSTANCE"),
        ("JIRA_INSTANCE", "{url}", "context path"),
        ("JIRA_INSTANCE", "http://me:Quince@127.0.0.1", "no login in it"),
        ("JIRA_API_TOKEN", "", "set JIRA_API_TOKEN"),
        ("JIRA_API_TOKEN", "Quince\nline", "copy it again"),
        ("JIRA_WIKI_JQL", "", "say which tickets"),
        ("COPYDESK_JIRA__CA_BUNDLE", "missing.pem", "missing.pem"),
        ("COPYDESK_JIRA__CUSTOM_FIELDS", '["Sumary"]', "did you mean 'Summary'"),
    ],
)
def test_a_bad_set_up_names_its_cause(data_center, mirror, monkeypatch, name, value, cause):
    monkeypatch.setenv(name, value.format(url=data_center.url))
    with pytest.raises(UsageError, match=cause) as raised:
        mirror()
    assert "Quince" not in str(raised.value)


def test_throttling_gets_every_retry_on_any_request(cloud, mirror, monkeypatch):
    issue = cloud.add("Dome shutter jams")
    for n in range(21):
        cloud.comment(issue, f"Remark {n}.")
    answers = [refusal(429)] * 5
    monkeypatch.setattr("tenacity.nap.time.sleep", lambda _: None)
    cloud.before = lambda route, _: route.endswith("/comment") and answers and answers.pop()
    assert mirror().applied == {"admit": 1}


def test_a_site_that_lists_no_fields_is_still_swept(data_center, mirror):
    data_center.add("Dome shutter jams")
    data_center.before = lambda route, _: route == "field" and refusal(404)
    assert mirror().applied == {"admit": 1}


def test_a_token_that_only_attachments_refuse_costs_a_warning(room, data_center, mirror):
    room.settings = {"jira": {"attachments": True}}
    data_center.attach(data_center.add("Dome shutter jams"), "log.txt", refusal(401))
    (entry,) = mirror().entries
    assert entry.applied and "log.txt is left out" in entry.warnings[0]


@pytest.mark.parametrize(
    ("path", "context"),
    [("/issues", "/issues"), ("/issues/browse/A-1", "/issues"), ("/jira/issues/?jql=a", "/jira")],
)
def test_a_context_path_may_be_named_like_a_page_of_jira(cloud, monkeypatch, path, context):
    monkeypatch.setenv("JIRA_INSTANCE", cloud.url + path)
    assert Site.from_environment().url == cloud.url + context
