from support.desk_user import visit
from support.newsroom import MANUAL


def test_a_citation_opens_its_highlighted_passage(room, client):
    room.admit("manual.md", MANUAL)
    view = visit(client, "/wiki", q="How often is the primary mirror washed?")
    assert "every 60 days" in view.texts("//*[contains(@class, 'answer')]")[0]
    assert "washed every 60 days" in " ".join(view.follow("[1]").texts("//mark"))
    assert "It waits in the queue" in view.send("/wiki/ask", save="1").text
    assert room.project.status().sources.pending == 1


def test_health_lists_a_declined_question_as_text(room, client):
    room.admit("manual.md", MANUAL)
    question = "Who sells <b>tickets</b> for the football final?"
    visit(client, "/wiki", q=question)
    assert question in visit(client, "/health").text
