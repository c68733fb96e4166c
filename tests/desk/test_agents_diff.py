from support.agent import agent_in
from support.desk_user import visit
from support.newsroom import TOPIC, block


def test_an_agents_diff_is_shown_decided_and_undone_at_the_desk(room, client):
    room.project.apply_diff(block("- Use rainwater.", page=TOPIC, section="Rules"))
    before = room.pages()
    with agent_in(room) as agent:
        diff = block("- Use soap.", page=TOPIC, section="Rules", mode="replace")
        agent("apply_diff", diff=diff, reason="It is kinder.")

    shown = visit(client)
    assert (shown.lines("removed"), shown.lines("added")) == (["Use rainwater."], ["Use soap."])
    assert "agent:scout" in shown.text and "It is kinder." in shown.text
    assert shown.tree.xpath("//*[@class='actions']/button/@value") == ["admit", "discard"]

    after = shown.decide("admit")
    last = room.project.audit()[0]
    assert "Use soap." in room.text() and (last.by, last.proposed_by) == (
        "human:editor",
        "agent:scout",
    )
    assert after.undo().lines("added") == ["Use soap."] and room.pages() == before
    assert client.get("/health").status_code == 200
