import re
import signal
import sys
from contextlib import contextmanager
from os import environ

import httpx
import httpx2
import pytest
from filelock import FileLock
from mcp import StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from support.agent import agent_in, connected
from support.newsroom import FAULT, MANUAL, TOPIC, block

from copydesk import UsageError
from copydesk.agents.http import TOKEN_VARIABLE, http_app
from copydesk.agents.server import create_server
from copydesk.prose.words import estimate_tokens

LOOKING = {"ask", "query", "page", "related", "list", "status", "ground", "conflicts", "lint"}
WRITING = {"remember", "note", "apply_diff", "resolve", "ingest"}
TOKEN = "correct-horse-battery-staple"


@contextmanager
def served(room, *words, env=None):
    process = room.start("mcp", "--port", 0, *words, env=env)
    try:
        yield re.search(r"http://\S+/mcp", process.stderr.readline())[0]
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=60)[1]
    finally:
        process.kill()
        process.wait()


def status_of(url, **headers):
    return httpx.post(url, json={}, headers=headers, trust_env=False, timeout=60).status_code


def test_over_stdio_an_agent_sees_what_other_processes_write(room):
    words = ["-m", "copydesk", "mcp", "--path", str(room.root)]
    command = StdioServerParameters(command=sys.executable, args=words, env=dict(environ))
    with connected(command, "Claude Code", mode="legacy") as agent:
        assert set(agent.tools()) == {f"wiki_{name}" for name in LOOKING | WRITING}
        assert agent("query", question="Ombrelune brake") == "No page matches."
        room.admit("manual.md", MANUAL)
        assert "[sources/" in agent("query", question="Ombrelune brake")
        room.edit(TOPIC, "## ", "The Tamarisk cover is new.\n\n## ")
        assert "Tamarisk" in agent("page", id="Halden Telescope")
        assert "cites (out)" in agent("related", id=TOPIC)
        claim = "The primary mirror of the Halden Telescope is washed every 9 days."
        assert "contradicts" in agent("ground", claim=claim)

        agent("remember", text="The spare Nasturtium pump is in shed 4.", links=[TOPIC])
        agent("note", id=TOPIC, text="Ask before washing.")
        assert "[memories/" in agent("query", question="Nasturtium") + agent("list")
        assert "Verdigrane" in agent("ingest", text=FAULT)
        assert "1 pending" in agent("status") and "error:" not in agent("lint", fix=True)
        assert "did you mean" in agent("page", id=f"{TOPIC}s", fails=True)
    assert "Note by agent:claude-code: Ask" in room.pages()[TOPIC]
    assert room.project.memories()[0].by == "agent:claude-code"


def test_over_http_only_loopback_names_and_no_web_page_are_answered(room):
    with served(room) as url:
        for mode in ("legacy", "auto"):
            with connected(url, mode, mode=mode) as agent:
                agent("remember", text=f"Kept by {mode}.")
        assert status_of(url, Host="other.example") == 421
        assert status_of(url, Origin="https://other.example") == 403
    assert {memory.by for memory in room.project.memories()} == {"agent:legacy", "agent:auto"}


def test_a_token_is_required_once_set_and_read_only_offers_no_writing(room):
    with served(room, "--read-only", env={TOKEN_VARIABLE: TOKEN}) as url:
        assert status_of(url) == status_of(url, Authorization=f"Bearer {TOKEN}x") == 401
        http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {TOKEN}"}, trust_env=False)
        with connected(streamable_http_client(url, http_client=http)) as agent:
            tools = agent.tools()
            assert "Pages: 0" in agent("status")
            agent("remember", text="No.", fails=True)
    assert set(tools) == {f"wiki_{name}" for name in LOOKING}
    assert all(tool.annotations.read_only_hint for tool in tools.values())
    assert "fix" not in tools["wiki_lint"].input_schema["properties"]
    assert [path.name for path in room.root.iterdir()] == ["charter.yaml"]


def test_another_host_needs_a_long_token(room, monkeypatch):
    server = create_server(room.root)
    with pytest.raises(UsageError, match="needs a token"):
        http_app(server, "wiki.example")
    monkeypatch.setenv(TOKEN_VARIABLE, "short")
    with pytest.raises(UsageError, match="16"):
        http_app(server, "wiki.example")


def test_long_answers_are_paged_within_the_budget(room):
    lines = [f"- 第{n}号螺栓 of the dome rail is tightened by hand." for n in range(120)]
    room.project.apply_diff(block("\n".join(lines), page=TOPIC))
    with agent_in(room, "answer_tokens = 500") as agent:
        answers = [agent("page", id=TOPIC)]
        while more := re.search(r"offset=(\d+)", answers[-1]):
            answers.append(agent("page", id=TOPIC, offset=int(more[1])))
        assert all("".join(answers).count(line) == 1 for line in lines)
        answers.append(agent("query", question="dome rail", budget=100_000))
        answers.append(agent("page", id="x" * 9000, fails=True))
        assert max(map(estimate_tokens, answers)) <= 500
        assert "past the end" in agent("page", id=TOPIC, offset=10**6, fails=True)
        assert all(len(tool.description) < 220 for tool in agent.tools().values())


def test_a_write_that_waits_for_the_lock_holds_up_no_question(room):
    room.project.remember("The dome is round.")
    with agent_in(room) as agent:
        with FileLock(room.root / ".copydesk/write.lock"):
            call = (agent.client.call_tool, "wiki_remember", {"text": "The gate sticks."})
            writing = agent.portal.start_task_soon(*call)
            assert "Pages: 1" in agent("status") and not writing.done()
        assert not writing.result(timeout=60).is_error
        assert "Pages: 2" in agent("status")
