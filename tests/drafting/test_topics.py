import pytest
from support.drafts import draft_of

from copydesk.drafting.drafter import Draft, Subject
from copydesk.drafting.topics import plan_edits
from copydesk.records.edit import Claim, Topic

MANUAL = draft_of(
    "East Lift manual",
    "The East Lift is the goods lift of the old mill. The cables of the East Lift are oiled every"
    " 60 days. Before any repair the fitter isolates the motor. It was replaced last year.",
)
INCIDENT = draft_of("Trolley accident", "A loaded trolley rolled into the door of the East Lift.")


def named(*pairs):
    """A draft as a chat model gives it, from (text, subject) pairs."""
    claims = [Claim.of("s", text=text, locator="p. 1", quote=text) for text, _ in pairs]
    subjects = {
        claim.id: [Subject(name, "Notes")]
        for claim, (_, name) in zip(claims, pairs, strict=True)
        if name
    }
    return Draft("Report", "", claims, subjects)


def thrice(name):
    return named(*((f"Fact number {n} holds.", name) for n in range(3)))


def pages(draft, topics=()):
    return sorted({edit.page for edit in plan_edits({"s": draft}, topics)["s"]})


def test_a_short_manual_makes_a_page_with_sections():
    edits = plan_edits({"s": MANUAL}, [])["s"]
    assert {(edit.page, edit.title) for edit in edits} == {("topics/east-lift", "East Lift")}
    assert [(edit.section, edit.content) for edit in edits] == [
        ("Overview", "- The East Lift is the goods lift of the old mill."),
        ("Procedures", "- The cables of the East Lift are oiled every 60 days."),
        ("Procedures", "- Before any repair the fitter isolates the motor."),
    ]
    assert [edit.claim for edit in edits] == [claim.id for claim in MANUAL.claims[:3]]


def test_sources_meet_in_one_run_and_in_two():
    together = plan_edits({"a": INCIDENT, "b": MANUAL}, [])
    later = plan_edits({"a": INCIDENT}, [Topic(page="topics/east-lift", title="East Lift")])
    for (edit,) in (together["a"], later["a"]):
        assert (edit.page, edit.section) == ("topics/east-lift", "Trolley accident")
    assert together == plan_edits({"b": MANUAL, "a": INCIDENT}, [])


def test_one_mention_makes_no_page():
    assert plan_edits({"a": INCIDENT}, []) == {"a": []}
    assert pages(named(("The boiler is old.", "Boiler"))) == []


@pytest.mark.parametrize(
    ("text", "lands"),
    [
        ("Both load balancers run in Oslo.", False),
        ("The load balancers run in Oslo.", True),
        ("Traffic passes the LoadBalancer first.", True),
        ("The front door drops idle connections.", True),
        ("The LB drops idle connections.", True),
        ("A sack weighs 50 lb when full.", False),
        ("The load is spread by a balancer.", False),
    ],
)
def test_a_hand_written_page_is_found_by_any_of_its_names(text, lands):
    topic = Topic(page="infra/edge", title="Load balancer", aliases=("Front door", "LB"))
    assert pages(named((text, None)), [topic]) == ["infra/edge"] * lands


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("mw-2", "Host mw-3 serves the API."),
        ("mw-2", "Host mw-21 serves the API."),
        ("Berth 1", "Ships use Berth 12 at night."),
        ("Lift", "Staff use the West Lift at night."),
        ("Power", "A power cut stopped the pump."),
        ("C", "The parser uses C++ throughout."),
    ],
)
def test_like_names_are_not_merged(title, text):
    assert pages(named((text, None)), [Topic(page="topics/x", title=title)]) == []


def test_subjects_are_one_whatever_their_case_and_number():
    draft = named(
        ("A holds.", "sand filters"), ("B holds.", "The Sand Filter"), ("C holds.", "sand filters")
    )
    assert pages(draft) == ["topics/sand-filters"]
    both = plan_edits({"a": thrice("mw-2"), "b": thrice("mw-3")}, [])
    assert [edits[0].page for edits in both.values()] == ["topics/mw-2", "topics/mw-3"]


def test_an_acronym_follows_its_own_documents_definition():
    text = "The message queue (MQ) holds orders. The MQ runs on two hosts. The MQ is fast."
    edits = plan_edits({"s": draft_of("Orders", text)}, [])["s"]
    assert [(e.page, e.title) for e in edits] == [
        ("topics/message-queue", "Message queue (MQ)")
    ] * 3
    topics = [Topic(page="topics/message-queue", title="Message queue (MQ)")]
    assert pages(draft_of("Note", "The MQ was moved to Oslo."), topics) == ["topics/message-queue"]
    assert pages(draft_of("Note", "Milk quality (MQ) is tested daily."), topics) == []


@pytest.mark.parametrize(
    "name", ["Index", "log", "SCHEMA", "the results", "Overview", "../..", "2026"]
)
def test_reserved_names_and_filler_words_get_no_page(name):
    assert pages(thrice(name)) == []


def test_a_new_page_never_takes_the_path_of_another():
    first, second = "a" * 70 + "x", "a" * 70 + "y"
    edits = plan_edits({"a": thrice(first), "b": thrice(second)}, [])
    assert edits["a"][0].page != edits["b"][0].page


@pytest.mark.parametrize(
    "text",
    [
        "It was replaced in the East Lift.",
        "This proposal adds a door to the East Lift.",
        "We found rust in the East Lift.",
        "However, the East Lift is slow.",
        "The East Lift is shown in Figure 2.",
    ],
)
def test_what_needs_its_context_stays_off_topic_pages(text):
    assert pages(named((text, "East Lift")), [Topic(page="lift", title="East Lift")]) == []


def test_a_rejected_alternative_is_not_stated_as_fact():
    draft = draft_of("Plan", "## Alternatives considered\n\nThe East Lift is replaced by a ramp.")
    assert draft.claims and pages(draft, [Topic(page="lift", title="East Lift")]) == []


def test_steps_stay_together_under_their_heading():
    steps = "1. Open the Vega valve.\n2. Wait until the gauge is still.\n3. Close the valve."
    draft = draft_of(
        "Steam boiler runbook", f"The steam boiler is old.\n\n## How to drain it\n\n{steps}"
    )
    edits = plan_edits({"s": draft}, [Topic(page="vega", title="Vega valve")])["s"]
    assert [(e.page, e.section) for e in edits[1:]] == [
        ("topics/steam-boiler", "How to drain it")
    ] * 3


def test_a_claim_goes_on_two_pages_at_most_and_is_escaped():
    topics = [Topic(page=name, title=name) for name in ("Atlas", "Beacon", "Cedar")]
    edits = plan_edits(
        {"s": named(("Atlas sends <b>*all*</b> to Beacon and Cedar.", None))}, topics
    )
    assert [edit.page for edit in edits["s"]] == ["Atlas", "Beacon"]
    assert edits["s"][0].content == r"- Atlas sends \<b>\*all\*\</b> to Beacon and Cedar."


def test_a_pages_own_headings_are_used():
    topic = Topic(page="lift", title="East Lift", sections=("Summary", "Cables", "Maintenance"))
    edits = plan_edits({"s": MANUAL}, [topic])["s"]
    assert [edit.section for edit in edits] == ["Summary", "Cables", "Maintenance"]


@pytest.mark.parametrize(
    ("title", "text", "page"),
    [
        ("货运电梯手册", "货运电梯每月检查一次。货运电梯的钢缆每年更换。", "topics/货运电梯"),
        (
            "Lastenaufzug",
            "Der Lastenaufzug ist alt. Der Lastenaufzug wird im Mai geprüft.",
            "topics/lastenaufzug",
        ),
        ("Backups", "Backups run every night. Backups are kept for 30 days.", "topics/backups"),
        ("mw-2 runbook", "mw-2 serves the shop. The disk of mw-2 is mirrored.", "topics/mw-2"),
        (
            "Грузовой лифт",
            "Грузовой лифт проверяют каждый месяц. Тросы меняют раз в год.",
            "topics/грузовой-лифт",
        ),
    ],
)
def test_a_title_names_the_topic_in_any_language(title, text, page):
    assert pages(draft_of(title, text)) == [page]
