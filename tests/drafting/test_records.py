import datetime

import pytest
from support.drafts import draft_document, draft_of, edits_of, pages_of

from copydesk.drafting.catalogue import Catalogue
from copydesk.drafting.chat_draft import ChatDraft
from copydesk.drafting.pieces import read_pieces
from copydesk.drafting.prompts import Filing, ProposedClaim
from copydesk.drafting.sections import cut_sections
from copydesk.prose.quotes import QuoteFinder
from copydesk.records.charter import Charter
from copydesk.records.edit import Topic
from copydesk.sources.jira.fields import CustomFields
from copydesk.sources.jira.site import Site
from copydesk.sources.jira.ticket import Ticket, ticket_document

WHEN = "2026-03-01T10:00:00.000+0000"
PULL = "https://git.example.org/mill/pull/7"


def ticket_as_document(*comments, description="", **given):
    fields = {
        "summary": "Lift stalls | when cold",
        "description": description,
        "created": WHEN,
        "resolutiondate": WHEN,
        "issuetype": {"name": "Bug"},
        "status": {"name": "Closed"},
        "resolution": {"name": "Fixed"},
        "fixVersions": [{"name": "2.4"}, {"name": "Sprint 9"}],
        "components": [{"name": "Lift motor"}, {"name": "Doors"}],
    }
    remarks = [{"id": str(n), "created": WHEN, "body": body} for n, body in enumerate(comments)]
    site = Site.__new__(Site)  # only links to other tickets ask it
    return ticket_document(Ticket("1", "OPS-1", fields | given, remarks), site, CustomFields({}))


def ticket(*comments, **given):
    document = ticket_as_document(*comments, **given)
    draft = draft_document(document)
    finder = QuoteFinder((segment.locator, segment.text) for segment in document.segments)
    assert all(finder.find(q) for claim in [*draft.claims, draft.row.claim] for q in claim.quotes)
    return draft


def sections(draft):
    return {claim.section: claim.markdown for claim in draft.record if claim.section}


def test_a_ticket_has_the_sections_that_it_labels_and_no_chatter():
    draft = ticket(
        "Thanks! Is there a workaround for this?",
        "*Root cause:* the oil is too thick below 5 degrees.",
        "I looked again. As a workaround, warm the motor first:\n{code}lift warm{code}",
        f"PR: {PULL}\nReview passed, waiting on the build.",
        description="Steps to reproduce:\n# Wait for frost\n\nActual result: it shows"
        "\n{code}E17{code}"
        "\nExpected result: it moves.",
    )
    assert sections(draft) == {
        "Symptom": "It shows\n\n```\nE17\n```",
        "Cause": "The oil is too thick below 5 degrees.",
        "Workaround": "As a workaround, warm the motor first:\n\n```\nlift warm\n```",
        "Fix": f"- [Pull request 7]({PULL})",
    }
    assert "| Closed | Fixed | Lift motor, Doors | 2.4, Sprint 9 |" in draft.record[0].markdown


@pytest.mark.parametrize(
    "comment",
    [
        "Could this be caused by the frost?",
        "There is no workaround, and it is due to the oil, I think.",
        f"This is a regression from {PULL}",
        f"I built {PULL} and that is causing it.",
        "Actual result: see the attachment.",
        "Restarting the controller does not help.",
        "If you remove the fuse, it should work.",
        "You can try to reproduce it in the cold store.",
        "Verified on 2.4. When I set the dial to low, it works.",
    ],
)
def test_a_guess_or_a_pointer_makes_no_section(comment):
    assert sections(ticket(comment)) == {}


@pytest.mark.parametrize(
    "comment",
    [
        "Warming the oil first fixes it.",
        "The belt is gone from 2.3. Use the chain drive instead.",
        "Until the part arrives, you can run the motor by hand.",
        "When I set the dial to low, the lift works.",
    ],
)
def test_a_workaround_in_plain_prose_is_a_section_and_stands_in_the_row_until_there_is_a_fix(
    comment,
):
    draft = ticket("Thanks for the report.", comment)
    assert sections(draft) == {"Workaround": comment}
    assert draft.row.cells["Status"] == "Fixed in 2.4"
    lasting = ticket(comment, resolution={"name": "Won't Fix"}, fixVersions=[])
    assert lasting.row.cells["Status"] == f"Closed: Won't Fix. Workaround: {comment}"


def test_a_fault_that_no_release_mends_says_where_it_was_seen():
    seen = {"versions": [{"name": "2.1"}]}
    assert ticket(**seen).row.cells["Status"] == "Fixed in 2.4"
    assert ticket(**seen, fixVersions=[]).row.cells["Status"] == "Fixed (seen in 2.1)"


def test_a_fix_in_another_ticket_counts_for_a_duplicate():
    told = "This was fixed in OPS-12."
    assert sections(ticket(told, resolution={"name": "Duplicate"})) == {"Fix": told}


def test_a_link_to_what_was_made_is_the_fix_of_a_request_and_not_of_a_fault():
    told = "The new drawing is at https://files.example.org/lift"
    assert told in sections(ticket(told, issuetype={"name": "Story"}))["Fix"].replace("<", "")
    assert sections(ticket(told)) == {}


def test_the_surest_workaround_is_taken_with_its_code():
    draft = ticket(
        "When I set the dial to low, the lift works.",
        "For now you can do this.\n{code}lift warm\nlift start{code}",
    )
    assert sections(draft) == {
        "Workaround": "For now you can do this.\n\n```\nlift warm\nlift start\n```"
    }


@pytest.mark.parametrize("opening", ["Workaround: replace this:", "As a workaround, replace this:"])
def test_a_workaround_is_whole_or_absent(opening):
    def with_code(lines):
        code = "\n".join(f"warm {n}" for n in range(lines))
        return sections(ticket(f"{opening}\n{{code}}start{{code}}\nWith:\n{{code}}{code}{{code}}"))

    assert with_code(40)["Workaround"].endswith("warm 39\n```")
    assert with_code(200) == {}


def test_steps_towards_a_fault_and_the_use_of_a_new_feature_are_no_workarounds():
    advice = "You need to set the dial to low."
    assert sections(ticket(description=advice)) == {}
    assert sections(ticket(advice, issuetype={"name": "Story"})) == {}


@pytest.mark.parametrize(
    ("fields", "section"),
    [
        ({"summary": "Fix flaky unit test of the doors"}, "Housekeeping"),
        ({"resolution": {"name": "Cannot Reproduce"}}, "Other reports"),
        ({"summary": "Undo the change from OPS-12"}, "Known issues"),
        ({"issuetype": {"name": "Story"}, "fixVersions": []}, "Changes"),
    ],
)
def test_a_ticket_that_teaches_nothing_has_a_row_only_on_a_wanted_topic(fields, section):
    draft = ticket(**fields)
    assert draft.record
    assert pages_of(draft) == {}
    (edit,) = edits_of(draft, wanted=[{"name": "Doors"}])[draft.title]
    assert (edit.page, edit.section) == ("topics/doors", section)


def test_a_change_that_did_not_solve_the_ticket_is_no_fix():
    assert sections(ticket(f"PR: {PULL}", resolution={"name": "Won't Fix"})) == {}


def test_a_long_log_is_cut_and_says_so():
    log = "\n".join(f"line {n}" for n in range(100))
    symptom = sections(ticket(description=f"Symptom:\n{{code}}{log}{{code}}"))["Symptom"]
    assert symptom.endswith("line 19\n```\n\nThe ticket has 80 more lines of this.")


@pytest.mark.parametrize(
    ("fields", "section", "status"),
    [
        ({}, "Known issues", "Fixed in 2.4"),
        ({"issuetype": {"name": "Story"}}, "Changes", "Done in 2.4"),
        (
            {"resolution": {"name": "Invalid"}},
            "Other reports",
            "Closed: Invalid",
        ),
        (
            {"issuetype": {"name": "Story"}, "resolution": {"name": "Won't Do"}},
            "Other requests",
            "Closed: Won't Do",
        ),
        (
            {"resolution": None, "resolutiondate": None, "status": {"name": "Open"}},
            "Known issues",
            "Open",
        ),
    ],
)
def test_a_ticket_puts_one_row_with_its_status_on_each_components_page(fields, section, status):
    draft = ticket("Root cause: the oil is too thick.", **fields)
    edits = edits_of(draft)[draft.title]
    assert [(e.page, e.role, e.section) for e in edits] == [
        ("topics/lift-motor", "row", section),
        ("topics/doors", "row", section),
    ]
    cause = "" if section == "Changes" else ". Cause: The oil is too thick."
    assert edits[0].content.endswith(f"| Lift stalls \\| when cold{cause} | {status} |")


def test_a_row_quotes_what_the_description_adds_to_the_title():
    told = "The lift stalls below 5 degrees, and the brake does not release until noon."
    log = "{code}at start\nMotorError: current above *all* limits{code}"
    draft = ticket(description=f"Hi all, see the attached log.\n\n{told}\n{log}")
    assert draft.row.cells["Problem"] == (
        f"Lift stalls | when cold. As reported: “{told}”"
        " Message: `MotorError: current above *all* limits`"
    )


@pytest.mark.parametrize(
    "description",
    [
        "The lift stalls when it is cold.",
        "[ERROR] the cold lift at the north gate does not have a valid motor profile.",
        "The lift stalls on the third floor, as the screenshot below does not hide.",
        "Steps to reproduce:\n\nThe cold lift must not have a load on the third floor.",
        "12:01 E/lift: cold stall error at a.b.c(d:1) 12:02 E/lift: at e.f.g(h:2) i.j.k(l:3)",
    ],
)
def test_a_repeat_an_aside_a_step_or_a_log_is_not_quoted_in_the_row(description):
    assert ticket(description=description).row.cells["Problem"] == "Lift stalls | when cold"


def test_a_fix_in_prose_counts_where_no_change_is_linked():
    told = "The oil is now heated before the motor starts."
    assert sections(ticket(told)) == {"Fix": told}
    assert ticket(told).row.cells["Status"] == f"Fixed in 2.4. Fix: {told}"
    assert sections(ticket(told, f"PR: {PULL}")) == {"Fix": f"- [Pull request 7]({PULL})"}


def test_a_row_holds_a_few_lines_of_a_workaround_and_links_to_a_longer_one():
    def status(lines):
        return ticket("Workaround: run this:\n{code}" + "lift warm\n" * lines + "{code}").row.cells[
            "Status"
        ]

    assert status(2) == "Fixed in 2.4. Workaround: Run this: `lift warm` `lift warm`"
    assert status(9).startswith(
        "Fixed in 2.4. The ticket has a longer [workaround](wiki:s-1#comment"
    )


@pytest.mark.parametrize("code", [r"grep 'a\|b' log", "printf 'a    b'", "grep [^s-1] log"])
def test_code_that_a_table_would_change_is_linked_from_the_row(code):
    draft = ticket(f"Workaround: run this:\n{{code}}{code}{{code}}")
    assert code in sections(draft)["Workaround"]
    assert "The ticket has a longer [workaround]" in draft.row.cells["Status"]


def test_brackets_in_a_report_are_no_link():
    told = "The lift stalls and the panel does not show floors[0](x) on the display at all."
    assert r"floors\[0\](x)" in ticket(description=told).row.cells["Problem"]


def test_a_new_status_is_a_new_row():
    assert ticket().row.claim.id != ticket(fixVersions=[{"name": "2.5"}]).row.claim.id


@pytest.mark.parametrize(
    ("opening", "fields"),
    [("## Status\n\nSuperseded", {}), ("- Status: Superseded", {}), ("", {"status": "Superseded"})],
)
def test_a_decision_record_shows_its_status_and_is_a_row_of_its_topic(opening, fields):
    text = f"{opening}\n\n## Context\n\nSteam costs too much.\n\n## Decision\n\nWe will use gas."
    draft = draft_of(
        "4. Fuel for the Vega boiler", text, date=datetime.date(2020, 5, 1), fields=fields
    )
    assert draft.record[0].markdown.endswith("| Superseded | 2020-05-01 |")
    (edit,) = edits_of(draft, topics=[Topic(page="vega", title="Vega boiler")])[draft.title]
    assert (edit.page, edit.section) == ("vega", "Decisions")
    assert edit.content.endswith("| We will use gas. | Superseded | 2020-05-01 |")


def filed(summary, *components, comments=(), **given):
    names = [{"name": name} for name in components]
    return ticket(*comments, summary=summary, components=names, **given)


def faults(count, *components, **given):
    """Tickets whose titles are full, and have no word in common."""
    mark = "".join(name[0] for name in components)
    titles = (" ".join(f"{mark}{chr(97 + n)}x{word}" for word in "abcd") for n in range(count))
    return [filed(title, *components, **given) for title in titles]


def naming(count, component):
    """Tickets that name their component, so that the words of a run count for something."""
    return faults(count, component, description=f"It is about the {component}.")


def sizes(*drafts):
    return {page.removeprefix("topics/"): len(rows) for page, rows in pages_of(*drafts).items()}


def test_among_many_tickets_a_component_needs_two_and_each_has_its_row():
    lasting = filed("Latch sticks", "Doors", resolution={"name": "Won't Fix"})
    drafts = [*faults(8, "Doors"), lasting, *faults(2, "Bell"), *faults(1, "Lamp")]
    assert sizes(*drafts) == {"doors": 9, "bell": 2}


def test_a_word_in_another_sense_puts_no_row_on_a_components_page():
    mill, yard = {"name": "Mill"}, {"name": "Yard"}
    others = [
        filed("Hoist ignores limits in settings.xml", project=mill),
        filed("Weighbridge sends broken XML receipts", project=yard),
    ]
    named = filed("Hopper rejects long XML recipes", project=mill)
    pages = pages_of(named, *others, *faults(10, "XML", project=mill))
    assert named.title in pages["topics/xml"]
    assert len(pages["topics/xml"]) == 11


def test_a_thing_that_several_titles_name_gathers_their_rows_across_components():
    titles = {
        "Doors": ["Sensor trips twice on closing", "Mill.BeltDrive slips under heavy grain"],
        "Hoist": ["Sensors go blind in wet weather", "BeltDriveGuard rattles loose"],
        "Hopper": ["Night alarm from a dusty sensor", "BeltDrive squeals at dawn"],
        "Sieve": ["Sensor drifts after long shifts", "BeltDrive snaps in frost"],
    }
    drafts = [
        filed(title, component, description="We wiped the sensor." * ("ensor" in title))
        for component, its_titles in titles.items()
        for title in its_titles
    ]
    components = {name.lower(): 2 for name in titles}
    assert sizes(*drafts) == {**components, "sensors": 4, "beltdrive": 4}


def test_a_word_that_tickets_are_labelled_with_needs_fewer_titles():
    titles = ["Doors ignore the Keycard", "Keycard expires overnight"]
    others = faults(10, "Doors")
    assert "keycard" not in sizes(*map(filed, titles), *others)
    labelled = [filed(title, labels=["keycard"]) for title in titles]
    assert sizes(*labelled, *others)["keycard"] == 2


def test_of_several_components_a_ticket_among_many_goes_on_those_that_it_names():
    both = filed("Bell rings twice at night", "Bell", "Doors")
    neither = filed("Cable frays near pulley", "Doors", "Misc")
    assert sizes(both, neither, *faults(4, "Doors"), *naming(6, "Bell")) == {
        "doors": 5,
        "bell": 7,
    }


@pytest.mark.parametrize(
    ("fields", "section"),
    [
        ({"summary": "Doors: Implement a night mode"}, "Changes"),
        ({"issuetype": {"name": "Story"}, "labels": ["regression"]}, "Known issues"),
    ],
)
def test_a_title_or_a_label_overrules_the_type(fields, section):
    assert ticket(**fields).row.section == section


def test_a_component_that_the_editor_wants_takes_a_ticket_that_never_names_it():
    both = filed("Bell rings twice at night", "Bell", "Doors")
    pages = pages_of(both, *faults(10, "Bell"), wanted=[{"name": "Doors"}])
    assert [*pages["topics/doors"]] == [both.title]


def test_a_lone_ticket_joins_a_page_that_its_title_names():
    draft = ticket(summary="The oil pump leaks", components=[])
    assert [*pages_of(draft, topics=[Topic(page="pump", title="Oil pump")])] == ["pump"]


def written(role, topic="", filing=None, *comments, **given):
    stalls, warm = "The gearbox stalls in frost.", "It runs once the oil is warm."
    document = ticket_as_document(*comments, description=f"{stalls} {warm}", **given)
    charter = Charter(scope={"include": [{"id": "mill", "description": "The mill."}]})
    notes = ChatDraft("s-1", document, read_pieces(document), charter, Catalogue([]))
    (section,) = cut_sections(document.segments, 3000)
    row = ProposedClaim(quotes=[stalls], text=stalls, role="row", topic=topic)
    notes.add(section, [row, ProposedClaim(quotes=[warm], text=warm, role=role)])
    return notes.draft(stalls, filing)


@pytest.mark.parametrize(
    ("filing", "pages"),
    [
        (Filing(misfiled=["Doors", "Bell"]), ["topics/lift-motor"]),
        (Filing(misfiled=["Doors", "Lift motor"]), ["topics/lift-motor", "topics/doors"]),
        (Filing(teaches_nothing=True), []),
    ],
)
def test_a_chat_model_keeps_a_row_off_the_pages_where_it_does_not_belong(filing, pages):
    assert [*pages_of(written("symptom", filing=filing))] == pages


def test_a_chat_models_topic_gets_a_page_among_many_tickets():
    others = [ticket(summary=f"Fault {n}") for n in range(10)]
    assert "topics/gearbox" in pages_of(written("workaround", "Gearbox"), *others)


def test_a_chat_model_corrects_the_type_and_drops_a_link_that_is_no_fix():
    filing = Filing(is_fault=True, not_the_fix=[PULL])
    draft = written("cause", "", filing, f"PR: {PULL}", f"PR: {PULL}1", issuetype={"name": "Story"})
    assert draft.row.section == "Known issues"
    assert sections(draft)["Fix"] == f"- [Pull request 71]({PULL}1)"


def test_an_adverb_names_no_subject():
    titles = ["Gate jams completely", "Bell completely silent", "Completion lamp blinks"]
    drafts = [filed(title, description="See the completion. And a completion.") for title in titles]
    assert sizes(*drafts) == {}


def test_a_bare_row_is_left_out_only_where_most_tickets_show_their_change():
    bare = filed("Latch sticks overnight", "Doors")
    assert sizes(bare, *faults(10, "Doors")) == {"doors": 11}
    assert sizes(bare, *faults(10, "Doors", comments=[f"PR: {PULL}"])) == {"doors": 10}


def test_a_component_gathers_misfiled_tickets_by_its_name_and_its_keywords():
    own = [
        filed(title, "Heating", description="The heating shows an HXU fault.")
        for title in ("Heating trips on HXU start", "Radiator heating stays lukewarm")
    ]
    by_name = filed("Heater hums loudly", "Doors", description="Heat, heating and heated air.")
    by_keyword = filed("HXU drips upstairs", "Doors", description="It is near the heating.")
    in_passing = filed("Latch sticks overnight", "Doors", description="It is near the heating.")
    pages = pages_of(*own, by_name, by_keyword, in_passing, *naming(12, "Lamp"))
    assert {*pages["topics/heating"]} == {draft.title for draft in (*own, by_name, by_keyword)}


def test_a_name_is_one_subject_however_titles_spell_it():
    titles = ["BeltDrive slips", "The belt drive squeals at dawn", "Beltdrives snap in frost"]
    assert sizes(*(filed(f"{title} badly") for title in titles)) == {"beltdrive": 3}


def test_in_a_large_run_a_component_that_no_ticket_names_needs_more_rows():
    drafts = [*naming(25, "Doors"), *faults(6, "Bell"), *faults(5, "Cogs"), *faults(4, "Lamp")]
    assert sizes(*drafts) == {"doors": 25, "bell": 6}


def test_a_chat_models_topic_needs_a_second_ticket_where_a_fault_was_only_fixed():
    others = [ticket(summary=f"Fault {n}") for n in range(10)]
    assert "topics/gearbox" not in pages_of(written("symptom", "Gearbox"), *others)


def test_a_catch_all_keeps_its_faults_and_no_request_that_never_names_it():
    named = [filed(f"Doors {verb} badly at night", "Doors") for verb in ("stick", "creak")]
    request = filed("Repaint the yellow railing", "Doors", issuetype={"name": "Story"})
    assert sizes(*named, request, *faults(25, "Doors"), *naming(15, "Bell"))["doors"] == 27


def test_a_commit_that_closes_the_ticket_is_its_fix_whatever_it_blames():
    commit = "https://git.example.org/mill/commit/5e48be0"
    assert "5e48be0" in sections(ticket(f"Closes #1: a typo was causing it. {commit}"))["Fix"]
    assert sections(ticket(f"A typo was causing it, in {commit}")) == {}


def test_a_change_that_its_author_takes_back_is_no_fix():
    found = sections(ticket(f"PR: {PULL}", f"PR: {PULL}1", "Ignore that PR, wrong ticket."))
    assert found == {"Fix": f"- [Pull request 7]({PULL})"}


def test_where_no_ticket_names_its_component_the_filing_is_trusted():
    lit = filed("Warning light stays red overnight", "Doors")
    drafts = [lit, *faults(25, "Doors"), *faults(10, "Bell"), *faults(4, "Lighting")]
    assert sizes(*drafts) == {"doors": 26, "bell": 10, "lighting": 4}


def test_a_fixed_ticket_keeps_its_row_among_open_ones_and_where_it_has_one():
    bare = filed("Latch sticks overnight", "Doors")
    assert sizes(bare, *faults(10, "Doors", resolution=None)) == {"doors": 11}
    doors, settled = [Topic(page="doors", title="Doors")], {bare.title: "doors"}
    others = faults(10, "Doors", comments=[f"PR: {PULL}"])
    assert bare.title in pages_of(bare, *others, topics=doors, settled=settled)["doors"]


@pytest.mark.parametrize(("description", "pages"), [("A keycard jams it.", ["card"]), ("", [])])
def test_a_changed_ticket_with_no_other_page_stays_on_one_that_it_names(description, pages):
    draft = filed("Latch sticks overnight", description=description)
    known = {"topics": [Topic(page="card", title="Keycard")], "settled": {draft.title: "card"}}
    assert [*pages_of(draft, **known)] == pages


@pytest.mark.parametrize(
    "comment",
    [
        "We gave up, and the complaint is at https://example.org/no",
        "For background, see the catalogue here: https://example.org/list",
        "We hope that the flap will be fixed by OPS-2 when the parts arrive.",
    ],
)
def test_a_link_or_a_hope_is_no_fix(comment):
    assert sections(ticket(comment, issuetype={"name": "Story"})) == {}
