"""What of a ticket reaches the wiki, and what never does."""

import shutil

import pytest
from support.jira_server import person, refusal
from support.loopback import Response

from copydesk.sources.jira.privacy import without_addresses

SERVICE_DESK = {"key": "OBS", "name": "Help", "projectTypeKey": "service_desk"}
ADMINS = {"type": "role", "value": "Administrators"}


def test_a_ticket_becomes_a_page_whose_claims_name_their_comment(room, jira, mirror):
    issue = jira.add(
        "Shutter <b>jams</b> [[at]] night",
        "The dome shutter jams below freezing.",
        status={"name": "Closed"},
        resolution={"name": "Fixed"},
        assignee=person("Mirela Oduya"),
    )
    jira.comment(issue, "Root cause: a cracked Verdigrane roller.")
    jira.comment(issue, "I am already working on the roller, and will tell you more.")
    jira.edit(issue, fixVersions=[{"name": "4.1.0"}, {"name": "4.0.2"}])
    (entry,) = mirror().entries
    page = room.pages()["sources/obs-1"]
    for said in ("Status: Closed", "Resolution: Fixed", "Assignee: Mirela Oduya", "freezing"):
        assert said in page
    assert {claim.locator for claim in entry.claims} == {
        "summary",
        "comment 501 by Tomas Brekke, 2026-01-01",
    }
    assert room.files_with("oduya77") == room.files_with("@example.org") == room.errors() == []
    assert room.project.query("OBS-1")[0].source_uri == entry.source_uri


def test_every_comment_arrives_but_restricted_ones_and_internal_notes(room, jira, mirror):
    jira.page_size = 10
    issue = jira.add("Camera noise", project="OBS")
    issue["fields"]["project"] = SERVICE_DESK
    jira.comment(issue, "Whispered remark.", internal=True)
    for n in range(24):
        jira.comment(issue, f"Remark R{n}X.")
    jira.comment(issue, "Guarded remark.", visibility=ADMINS)
    mirror()
    assert all(f"R{n}X" in room.text() for n in range(24))
    assert room.files_with("Whispered") == room.files_with("Guarded") == []
    room.settings = {"jira": {"internal_notes": True}}
    mirror()
    assert "Whispered" in room.text() and room.files_with("Guarded") == []
    room.settings = {"jira": {"restricted_comments": True}}
    mirror()
    assert "Guarded" in room.text() and "Whispered" not in room.text()


@pytest.mark.parametrize("desk_answers", [True, False])
def test_a_comment_that_may_be_an_internal_note_stays_out(room, data_center, mirror, desk_answers):
    issue = data_center.add("Camera noise")
    issue["fields"]["project"], data_center.marks_notes = SERVICE_DESK, False
    data_center.comment(issue, "Whispered remark.", internal=True)
    data_center.comment(issue, "Spoken remark.")
    data_center.before = lambda route, _: "desk" in route and not desk_answers and refusal(403)
    (entry,) = mirror().entries
    assert room.files_with("Whispered") == []
    assert ("Spoken" in room.text()) == desk_answers == (not entry.warnings)


@pytest.mark.parametrize("project", [SERVICE_DESK, {"key": "OBS"}])
def test_a_notes_property_is_enough_to_tell_it_from_a_reply(room, data_center, mirror, project):
    issue = data_center.add("Camera noise")
    issue["fields"]["project"] = SERVICE_DESK
    data_center.comment(issue, "Whispered remark.", internal=True)
    data_center.comment(issue, "Spoken remark.")["properties"] = []
    issue["fields"]["project"] = project
    data_center.before = lambda route, _: "desk" in route and refusal(404)
    mirror()
    assert "Spoken" in room.text() and room.files_with("Whispered") == []


def test_a_ticket_restricted_in_a_team_managed_project_stays_out(room, cloud, mirror):
    roles = {"projectrole": [{"restrictionValue": "10002"}]}
    cloud.add("Tamarind audit", issuerestriction={"issuerestrictions": roles})
    cloud.add("Camera noise", issuerestriction={"issuerestrictions": {}, "shouldDisplay": True})
    assert mirror().applied == {"admit": 1} and room.files_with("Tamarind") == []


def test_a_restricted_ticket_stays_out_until_a_setting_lets_it_in(room, jira, mirror):
    secret = jira.add("Tamarind audit", security={"name": "Staff"})
    link = {"type": {"outward": "blocks"}, "outwardIssue": secret}
    jira.add("Camera noise", issuelinks=[link])
    assert mirror().header.counts.restricted == 1
    assert room.files_with("Tamarind") == []
    room.settings = {"jira": {"restricted_issues": True}}
    assert [entry.title for entry in mirror(force=True).entries] == ["OBS-1: Tamarind audit"]


def test_links_are_edges_whichever_ticket_comes_first_and_also_in_a_clone(room, jira, mirror):
    first, later = jira.add("Shutter jams"), jira.add("Order rollers", project="BUY")
    kind = {"outward": "blocks", "inward": "is blocked by"}
    other = {"id": later["id"], "key": later["key"]}
    jira.edit(first, issuelinks=[{"type": kind, "inwardIssue": other}])
    mirror()
    assert room.project.related("obs-1") == room.errors() == []
    mirror("project = BUY")
    shutil.rmtree(room.root / ".copydesk")
    room.project.reindex()
    edges = [(r.id, r.rel, r.direction) for r in room.project.related("buy-2")]
    assert edges == [("sources/obs-1", "is-blocked-by", "in")]
    assert room.project.query("rollers")[0].source_uri.endswith("/browse/BUY-2")
    assert mirror().entries == []
    room.project.retract("sources/buy-2")
    assert room.project.related("obs-1") == room.errors() == []


def test_two_incidents_are_no_conflict_but_two_rules_are(room, cloud, mirror):
    for n in (2, 5):
        event = f"The outage of the Halden Telescope lasted {n} hours."
        cloud.add("Outage", f"Symptom: {event}\nWorkaround: The mirror is washed every {n}0 days.")
    assert [len(entry.conflicts) for entry in mirror().entries] == [1, 1]
    (conflict,) = room.project.conflicts()
    assert "washed" in conflict.incoming
    assert "contradiction" not in {finding.rule for finding in room.project.lint()}


def test_data_centers_epic_link_and_mentions(room, data_center, mirror):
    schema = {"custom": "com.pyxis.greenhopper.jira:gh-epic-link"}
    data_center.fields += [{"id": "customfield_7", "name": "Epic Link", "schema": schema}]
    data_center.add("Winter readiness")
    data_center.add("Shutter", "Ask [~ines.aldana77] or [~pkettle].", customfield_7="OBS-1")
    mirror()
    related = [(r.id, r.rel) for r in room.project.related("obs-2") if r.id.startswith("sources/")]
    assert related == [("sources/obs-1", "parent")]
    assert "Ask @Ines Aldana or @someone." in room.text()


def test_custom_fields_are_chosen_by_name(room, jira, mirror):
    values = {
        "Root cause": (jira.body("A cracked roller."), "A cracked roller."),
        "Area": ({"value": "Dome", "child": {"value": "Shutter"}}, "Dome / Shutter"),
        "Testers": ([person("Mirela Oduya"), {"accountId": "5b10"}], "Mirela Oduya, someone"),
        "Points": (8.0, "8"),
        "Sprint": (["com.atlassian.Sprint@1bf[id=1,name=Frost, week 2,goal=]"], "Frost, week 2"),
        "Salary": ("Unchosen", None),
    }
    ids = {name: f"customfield_{n}" for n, name in enumerate(values)}
    jira.fields += [{"id": field, "name": name} for name, field in ids.items()]
    jira.add("Shutter", **{ids[name]: value for name, (value, _) in values.items()})
    room.settings = {"jira": {"custom_fields": [name.lower() for name in values][:-1]}}
    mirror()
    for name, (_, shown) in values.items():
        assert (f"## {name}\n\n{shown}\n" in room.text()) == (shown is not None)
    assert room.files_with("Unchosen") == []


def test_attachments_go_through_the_readers_only_when_asked(room, jira, mirror):
    issue = jira.add("Shutter jams")
    jira.attach(issue, "torque é.csv", b"bolt;torque\nM8;24\n")
    jira.attach(issue, "core.bin", bytes(range(256)))
    jira.attach(issue, "big.txt", b"Outsized", size=10**9)
    jira.attach(
        issue, "plan.pdf", Response(b"<p>Log in</p>", headers={"Content-Type": "text/html"})
    )
    jira.attach(issue, "named.txt", b"Guarded by name.")
    jira.attach(issue, "beside.txt", b"Guarded by its time.", author="Tomas Brekke")
    created = issue["fields"]["attachment"][-1]["created"]
    jira.comment(issue, "See named.txt", visibility=ADMINS, created=created)
    mirror()
    assert not any("attachment" in route for route in jira.requests)
    room.settings = {"jira": {"attachments": True}}
    (entry,) = mirror().entries
    assert "<!-- at: attachment torque é.csv" in room.text() and "| M8 | 24 |" in room.text()
    assert [warning.split()[1] for warning in entry.warnings] == ["core.bin", "big.txt", "plan.pdf"]
    assert room.files_with("Guarded") == room.files_with("Log in") == []
    assert not any("elsewhere" in route for route in jira.requests)


def test_a_login_page_sent_for_an_attached_web_page_is_left_out(room, jira, mirror):
    room.settings = {"jira": {"attachments": True}}
    issue = jira.add("Shutter jams")
    jira.attach(issue, "a.html", b"<html><p>Use your Ombrelune name.<input type=password></html>")
    jira.attach(issue, "b.html", b"<html><p>The roller is cracked.</html>")
    (entry,) = mirror().entries
    assert "login page" in entry.warnings[0]
    assert "roller is cracked" in room.text() and not room.files_with("Ombrelune")


def test_a_mirror_is_still_redacted_and_audited(room, jira, mirror):
    issue = jira.add("Mail ines@example.org", "Use postgres://app:Zq8vLk2Xw9Tr@db.example.org/x")
    jira.comment(issue, "Sent by mail.", author="first_last@example.org")
    (entry,) = mirror(audit_rate=1).entries
    assert room.project.audit()[0].source_uri == entry.source_uri
    assert entry.audit_sample and "redacted" in entry.warnings[0]
    assert room.files_with("Zq8vLk2Xw9Tr") == room.files_with("@example.org") == []


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("Write to o'neil+x@mail.example.co.uk.", "Write to (e-mail removed)."),
        ("'jörg\\_k@exämple.de', <a@b.io>", "'(e-mail removed)', <(e-mail removed)>"),
        ("[Ana](mailto:ana@example.org?subject=Hi)", "Ana"),
        ("https://x.org/?to=ana%40example.org", "https://x.org/?to=(e-mail removed)"),
        ("请联系ana@example.com谢谢", "请联系(e-mail removed)谢谢"),
        ("git@example.org:a/b icon@2x.png lodash@4.17.21 Sprint@1bf75fd @Ana", None),
    ],
)
def test_addresses_go_and_their_lookalikes_stay(text, left):
    assert without_addresses(text) == (left or text)


@pytest.mark.parametrize(("resolution", "standing"), [("Duplicate", "superseded"), ("Fixed", None)])
def test_a_duplicate_is_superseded_unless_it_was_fixed(room, cloud, mirror, resolution, standing):
    repeat = cloud.add("Shutter sticks in frost", resolution={"name": resolution})
    original = cloud.add("Shutter jams")
    kind = {"outward": "duplicates", "inward": "is duplicated by"}
    other = {"id": original["id"], "key": original["key"]}
    cloud.edit(repeat, issuelinks=[{"type": kind, "outwardIssue": other}])
    mirror()
    hits = {
        hit.id: hit.standing for hit in room.project.query("sticks in frost", category="source")
    }
    assert hits["sources/obs-1"] == standing
    assert next(iter(hits)) == ("sources/obs-2" if standing else "sources/obs-1")
    assert bool(room.project.related("obs-2", rel="supersedes")) == bool(standing)
