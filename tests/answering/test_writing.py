import pytest
from support.chat_server import BAD_KEY, STRONG, chat_server, prompt_of
from support.newsroom import RIVAL

WASHING = "How often is the primary mirror washed?"
QUOTE = "The primary mirror of the Halden Telescope is washed every 60 days."


def sentence(text, quote=QUOTE, passage="p1", show=False):
    return {"text": text, "passage": passage, "quotes": [quote], "show": show}


TRUE = sentence("The primary mirror is washed every 60 days.")


@pytest.fixture
def model(monkeypatch):
    with chat_server(monkeypatch) as model:
        yield model


def ask(wiki, model, *sentences, question=WASHING, **options):
    model.fields["sentences"] = list(sentences)
    return wiki.project.ask(question, model=STRONG, **options)


def test_a_written_answer_takes_two_calls_and_leaves_no_reply_behind(wiki, model):
    answer = ask(wiki, model, TRUE)
    assert answer.text == f"{TRUE['text']} [1]" and answer.citations[0].quote == QUOTE
    assert (answer.model, answer.cost.calls, answer.notes) == (STRONG, 2, [])
    assert not wiki.files_with(TRUE["text"])


def test_what_fails_a_check_is_left_out_and_the_answer_says_so(wiki, model):
    model.answers[("must always",)] = "overstated"
    answer = ask(
        wiki,
        model,
        sentence("The mirror is washed every 45 days."),
        sentence("Llamas wash the mirror.", "Llamas wash the mirror."),
        sentence("The mirror is washed with `rm -rf`."),
        sentence("The mirror is washed.", passage="p99"),
        sentence("The primary mirror must always be washed every 60 days."),
        TRUE,
    )
    assert answer.text == f"{TRUE['text']} [1]" and len(answer.notes) == 5


def test_where_nothing_is_left_or_the_model_is_down_passages_answer(wiki, model):
    invented = ask(wiki, model, sentence("Llamas wash it.", "Llamas wash it."))
    model.failure = BAD_KEY
    for answer in (invented, ask(wiki, model, TRUE)):
        assert QUOTE in answer.text and answer.model is None and "passages" in answer.notes[-1]


def test_the_model_may_decline(wiki, model):
    answer = ask(wiki, model)
    assert not answer.answered and answer.nearest and answer.cost.calls == 1


def test_code_copies_a_procedure(wiki, model):
    answer = ask(wiki, model, sentence("", show=True), question="How do I flush a single image?")
    assert "cachectl flush --image NAME" in answer.text and answer.model == STRONG


def test_the_model_cannot_take_a_side(wiki, model):
    wiki.admit("rival.md", RIVAL)
    text = ask(wiki, model, sentence(TRUE["text"], passage="p2")).text
    assert TRUE["text"] in text and "21 days" in text and text.count("(Disputed") == 2


def test_a_source_that_became_sensitive_reaches_no_model(wiki, model):
    charter = wiki.root / "charter.yaml"
    charter.write_text(f"sensitive: [Ombrelune]\n{charter.read_text()}")
    assert QUOTE in ask(wiki, model, TRUE).text and not model.requests
    ask(wiki, model, question="Why did the dome shutter of the Halden Telescope jam?")
    asked = prompt_of(model.requests[0])
    assert "Verdigrane" in asked and "washed" not in asked and "east dome" not in asked
