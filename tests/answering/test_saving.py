from support.newsroom import MANUAL

WASHING = "How often is the primary mirror washed?"
PAGE = "answers/how-often-is-the-primary-mirror-washed"


def accept(room, manifest):
    report = room.project.pending(manifest.with_name("accepted.jsonl"))
    room.review(report, {e.source_uri.rpartition("/")[2]: "admit" for e in report.entries})


def test_a_saved_answer_waits_in_the_queue_and_leaves_with_its_source(wiki):
    before = wiki.pages()
    answer = wiki.project.ask(WASHING, save=True)
    assert wiki.pages() == before and wiki.project.status().sources.pending == 1
    accept(wiki, answer.manifest)
    assert "every 60 days" in wiki.pages()[PAGE] and wiki.errors() == []
    assert wiki.project.ask(WASHING, save=True).manifest is None
    wiki.project.retract(wiki.inbox / "manual.md")
    assert PAGE not in wiki.pages()


def test_two_answers_from_one_source_both_wait_and_outlast_a_redraft(wiki):
    wiki.project.ask("How do I flush a single image?", save=True)
    answer = wiki.project.ask("How many megapixels may an image be?", save=True)
    wiki.project.redraft()
    accept(wiki, answer.manifest)
    saved = {page: text for page, text in wiki.pages().items() if page.startswith("answers/")}
    assert len(saved) == 2 and "cachectl flush --image NAME" in "".join(saved.values())
    edits = (edit for entry in wiki.project.redraft().entries for edit in entry.edits)
    assert not [edit for edit in edits if edit.page in saved]


def test_a_change_to_the_source_retires_what_it_no_longer_says(room):
    room.admit("manual.md", MANUAL)
    accept(room, room.project.ask(WASHING, save=True).manifest)
    room.admit("manual.md", MANUAL + "\nThe dome is repainted every nine years.\n")
    assert "every 60 days" in room.pages()[PAGE]
    room.admit("manual.md", MANUAL.replace("60 days", "75 days"))
    assert "60 days" not in room.text() and room.errors() == []
