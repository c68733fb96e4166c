import pytest
from support.chat_server import LIGHT, chat_server, document_of, prompt_of, schema_of

from copydesk.models.chat import Chat
from copydesk.models.embedding import Embedder
from copydesk.records.charter import Charter
from copydesk.records.document import Document, Failure, Segment
from copydesk.settings import ModelSettings
from copydesk.triage.chat_judge import ChatJudge
from copydesk.triage.judge import Case
from copydesk.triage.profile import build_profiles

SCOPE = {
    "include": [{"id": "upkeep", "description": "Upkeep of ferries and {ramps}."}],
    "exclude": [{"id": "chatter", "description": "Lunch plans."}],
}
HOSES = "The hydraulic hoses of the ramp are inspected every 90 days."
BOOK = " ".join(f"Winch {n} is greased by the crew." for n in range(5000)) + " It ends in Tarragon."


@pytest.fixture
def model(monkeypatch):
    with chat_server(monkeypatch) as running:
        yield running


@pytest.fixture
def assess(model, tmp_path):
    def run(cases, history=(), tier="light", advance=lambda: None, **charter):
        chat = Chat(ModelSettings(), tmp_path)
        judge = ChatJudge(chat, LIGHT, Charter(**{"scope": SCOPE} | charter), tier)
        return judge.assess(cases, history, advance)

    return run


def case(name, text=HOSES, embedder=None, **decision):
    document = Document(title=name, segments=[Segment(locator="p. 1", text=text)])
    return Case(f"s-{name}", build_profiles([document], embedder)[0], lambda: document, **decision)


def test_each_case_gets_its_own_result_in_order(model, assess):
    model.scores = {"pizza": 0.04}
    model.failure = lambda request: "No." if "Riddle" in document_of(request) else None
    steps = []
    cases = [case("Hoses"), case("Riddle"), case("Lunch", "Who wants pizza?")]
    hoses, riddle, lunch = assess(cases, advance=lambda: steps.append(1))
    assert (hoses.relevance, hoses.include_rule, hoses.exclude_rule) == (0.95, "upkeep", None)
    assert isinstance(riddle, Failure) and riddle.kind == "model_failed"
    assert lunch.relevance == 0.04 and len(steps) == 3


def test_the_prompt_holds_the_charter_and_the_schema_its_rule_ids(model, assess):
    example = {"summary": "A Sorrel menu", "why": "Only food", "destination": "discard"}
    assess([case("Hoses")], examples=[example], language="Spanish")
    [request] = model.requests
    for expected in ["upkeep: Upkeep of ferries and {ramps}.", "discarded: A Sorrel", "Spanish"]:
        assert expected in prompt_of(request)
    assert schema_of(request)["properties"]["exclude_rule"]["enum"] == ["none", "chatter"]


def test_a_rule_that_the_charter_lacks_is_an_invalid_reply(model, assess):
    model.fields = {"include_rule": "invented"}
    assert assess([case("Hoses")])[0].kind == "model_failed"


@pytest.mark.parametrize("tier", ["light", "strong"])
def test_a_reason_with_an_invented_figure_is_left_out(model, assess, tier):
    model.fields = {"why": "Checks every 90 days."}
    assert assess([case("Hoses")], tier=tier)[0].why == "Checks every 90 days."
    model.fields = {"why": "Checks on a 19-foot boat."}
    assert assess([case("Boats")], tier=tier)[0].why == ""


def test_a_rule_may_be_called_none(assess):
    scope = SCOPE | {"exclude": [{"id": "none", "description": "Empty pages."}]}
    assert assess([case("Hoses")], scope=scope)[0].exclude_rule is None


def test_an_excluded_document_is_not_admitted_unattended(model, assess):
    model.fields = {"exclude_rule": "chatter", "sensitive": True}
    [found] = assess([case("Hoses")])
    assert found.exclude_rule == "chatter" and found.doubts == ("admit",) and found.sensitive


def test_a_taxonomy_gives_a_kind_and_a_bounded_number_of_tags(model, assess):
    model.fields = {"tags": ["Ramps", "ramps", " ", "hoses", "oil"]}
    taxonomy = {"max_tags": 2, "kinds": [{"id": "manual", "description": "How to do a job."}]}
    [found] = assess([case("Hoses")], taxonomy=taxonomy)
    assert (found.kind, found.tags) == ("manual", ("ramps", "hoses"))


def test_the_light_tier_reads_the_opening_and_the_strong_tier_to_the_end(model, assess):
    assess([case("Winches", BOOK)])
    assess([case("Winches", BOOK)], tier="strong")
    light, strong = map(document_of, model.requests)
    assert len(light) < 2500 and "Tarragon" not in light
    assert len(strong) < 17_000 and "Tarragon" in strong


def test_fewer_passages_are_sent_to_a_model_with_a_small_window(model, assess):
    model.longest_prompt = 7000
    assert assess([case("Winches", BOOK)], tier="strong")[0].relevance == 0.95
    model.longest_prompt = 100
    assert "context window" in assess([case("Other", BOOK)], tier="strong")[0].message


@pytest.mark.parametrize("embeds", [True, False])
def test_only_the_nearest_decisions_of_people_are_shown(model, assess, embeds):
    embedder = Embedder(ModelSettings().embedding, None) if embeds else None
    admitted = {"embedder": embedder, "decided": "admit", "by_person": True}
    history = [
        *(case(f"Poem{n}", "Daffodils dance beside the lake.", **admitted) for n in range(6)),
        case("Zinnia", "Inspect the ramp's hydraulic hoses.", note="Core upkeep", **admitted),
        case("Quince", "Who wants pizza?", **admitted | {"decided": "discard"}),
        case("Automatic", HOSES, embedder, decided="admit"),
        case("Hoses", HOSES, note="Its own past", **admitted),
    ]
    assess([case("Hoses", HOSES, embedder)], history)
    prompt = prompt_of(model.requests[0])
    assert "admitted: Zinnia" in prompt and "Core upkeep" in prompt
    assert "discarded: Quince" in prompt and prompt.count("Poem") == 2
    assert "Automatic" not in prompt and "Its own past" not in prompt
