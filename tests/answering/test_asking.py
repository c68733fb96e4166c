import json

import pytest
from support.agent import agent_in
from support.jira_server import jira_server
from support.newsroom import MANUAL, RIVAL, Newsroom

from copydesk import UsageError
from copydesk.ledger.ledger import Ledger
from copydesk.prose.words import count_words

WASHING = "How often is the primary mirror washed?"
UNKNOWN = "Who won the football championship in 1998?"


def declined(room):
    return Ledger(room.root / ".copydesk/ledger.db").questions.declined(10)


def test_the_answer_quotes_the_source_and_not_its_topic_page(wiki):
    answer = json.loads(wiki.run("ask", WASHING, "--json")[0])
    assert answer["answered"] and "every 60 days" in answer["text"] and answer["model"] is None
    assert answer["citations"][0]["source_uri"].endswith("manual.md")
    assert all(citation["quote"] in MANUAL for citation in answer["citations"])


def test_a_procedure_comes_whole_under_its_heading(wiki):
    text = wiki.project.ask("How do I flush a single image?").text
    assert text.startswith("(Flush one image)\n\n1. Open the console")
    assert "   ```sh\n   cachectl flush --image NAME\n   ```" in text


def test_a_passage_does_not_pass_under_another_pages_heading(room):
    room.drop("dome.md", "# Dome\n\n## Frost\n\nIn a frost the dome shutter is kept closed.\n")
    room.drop("note.md", "# Night note\n\nThe dome shutter stuck in the frost last night.\n")
    room.review(room.propose(), {"dome.md": "admit", "note.md": "admit"})
    text = room.project.ask("What happens to the dome shutter in a frost?").text
    assert "(Frost) In a frost" in text
    assert text.startswith("The dome shutter stuck") or "(Night note) The dome" in text


@pytest.mark.parametrize("limit", [10, 16, 30])
def test_an_answer_keeps_within_its_words(wiki, limit):
    for question in (WASHING, "How do I flush a single image?"):
        answer = wiki.project.ask(question, max_words=limit)
        assert answer.answered and count_words(answer.text) <= limit
        assert answer.text.count("```") % 2 == 0


def test_struck_out_words_are_no_answer(wiki):
    text = wiki.project.ask("How many megapixels may an image be?").text
    assert "64" in text and "40" not in text


def test_a_hit_has_several_passages_of_its_page(wiki):
    hit = wiki.project.query("flush images", category="source")[0]
    assert {"Flush one image", "Flush all images"} <= {p.heading for p in hit.passages}


def test_a_declined_question_is_listed_until_it_is_answered(wiki):
    answer = wiki.project.ask("Where is the spare key of the dome kept?")
    assert not answer.answered and not answer.citations and answer.nearest
    assert [row.times for row in declined(wiki)] == [1]
    wiki.project.remember("The spare key of the dome is kept in the gatehouse.")
    assert "gatehouse" in wiki.project.ask("where is the spare key of the dome kept").text
    assert declined(wiki) == []


def test_a_setting_keeps_questions_from_being_stored(wiki):
    wiki.settings["wiki"] = {"keep_questions": False}
    assert not wiki.project.ask(UNKNOWN).answered
    assert not wiki.files_with("football")


@pytest.mark.parametrize(("question", "cause"), [(" ?", "no words"), ("why " * 999, "2,000")])
def test_a_question_that_cannot_be_asked_is_refused(room, question, cause):
    with pytest.raises(UsageError, match=cause):
        room.project.ask(question)


def test_an_empty_project_declines_and_is_not_made(room):
    assert not room.project.ask(WASHING).answered
    assert not (room.root / ".copydesk").exists()


def test_both_sides_of_a_conflict_are_shown_until_one_wins(wiki):
    wiki.admit("rival.md", RIVAL)
    answer = wiki.project.ask(WASHING, max_words=40)
    assert answer.text.index("21 days") < answer.text.index("60 days")  # the newer first
    assert {citation.standing for citation in answer.citations} == {"disputed"}
    wiki.project.resolve(wiki.project.conflicts()[0].id, "incoming")
    text = wiki.project.ask(WASHING).text
    assert "21 days" in text and "60 days" not in text


def test_a_superseded_record_comes_after_its_successor_and_is_marked(room):
    record = "# {}. Coolant\n\n## Status\n\n{}\n\n## Decision\n\n{}\n"
    old = record.format(4, "Superseded by [9](0009.md)", "The camera's coolant is nitrogen.")
    room.admit("0004.md", old)
    room.admit("0009.md", record.format(9, "Accepted", "We now chill the camera with glycol."))
    text = room.project.ask("Which coolant does the camera have?").text
    assert text.index("glycol") < text.index("(Superseded") < text.index("nitrogen")


def test_a_ticket_answers_with_its_status(room, monkeypatch):
    with jira_server(False, monkeypatch) as jira:
        ticket = jira.add("Dome shutter jams in frost", "The shutter stops halfway.")
        jira.comment(ticket, "The shutter jams because ice builds up on the upper rail.")
        jira.comment(ticket, "Thanks, all!")
        room.project.ingest_jira("project = OBS", triage=False)
    answer = room.project.ask("Why does the dome shutter jam?")
    assert answer.text.startswith(f"(Ticket OBS-1, {answer.citations[0].status})")
    assert "ice builds up" in answer.text and "Thanks" not in answer.text


def test_a_namespace_answers_too(wiki, tmp_path):
    here = Newsroom(tmp_path / "here")
    here.project.add_namespace("dome", wiki.root)
    assert here.project.ask(WASHING).citations[0].page.startswith("dome::sources/")
    assert not here.project.ask(WASHING, ns="local").answered


def test_without_its_reranker_it_warns_and_still_answers(wiki, caplog):
    wiki.settings["models"] = {"reranker": str(wiki.inbox)}
    assert "60 days" in wiki.project.ask(WASHING).text
    assert not wiki.project.ask(UNKNOWN).answered
    assert "the reranker" in caplog.text


def test_a_new_language_in_the_charter_changes_the_stems(room):
    room.settings["models"] = {"embedding": str(room.inbox)}  # so that only words can match
    room.admit("a.md", "# Kuppel\n\nDie Prüfungen der Leitungen finden alle 90 Tage statt.\n")
    assert not room.project.query("Prüfung Leitung")
    charter = room.root / "charter.yaml"
    charter.write_text(f"language: Deutsch\n{charter.read_text()}")
    assert "90 Tage" in room.project.ask("Prüfung Leitung").text


def test_an_agent_can_ask(wiki):
    with agent_in(wiki) as agent:
        said = agent("ask", question=WASHING)
    assert "60 days" in said and "[1] Halden Telescope manual [sources/" in said
