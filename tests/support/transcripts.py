"""Transcripts in the shapes that Claude Code 2.1.358, Codex 0.177.4 and Gemini CLI 0.72.0 wrote.

Each turn has a tool call, and is followed by what that agent puts in the user's role untyped.
"""

import json

HIDDEN = "Zibeline"  # in all that must not be kept
WHEN = "2026-03-02T04:05:30.834Z"


def claude(name, turns):
    def row(role, content, **more):
        message = {"role": role, "content": content}
        return {"type": role, "message": message, "sessionId": name, "timestamp": WHEN, **more}

    def text(words):
        return [{"type": "text", "text": words}]

    yield {"type": "queue-operation", "operation": "enqueue", "sessionId": name, "content": HIDDEN}
    for prompt, conclusion in turns:
        yield row("user", prompt, origin={"kind": "human"})
        yield {"type": "attachment", "attachment": {"type": "file", "content": HIDDEN}}
        yield row("user", text(HIDDEN), isMeta=True)
        yield row("assistant", text(f"Let me look at {HIDDEN}."))
        yield row("assistant", [{"type": "tool_use", "name": "Bash", "input": {"command": HIDDEN}}])
        yield row("user", [{"type": "tool_result", "content": HIDDEN}])
        yield row("assistant", text(conclusion))
        yield row("user", f"<bash-stdout>{HIDDEN}</bash-stdout><bash-stderr></bash-stderr>")
        yield row("user", f"This session is being continued. {HIDDEN}", isCompactSummary=True)
        yield row("user", "<command-name>/compact</command-name>\n<command-args></command-args>")


def codex(name, turns):
    def event(kind, **payload):
        return {"timestamp": WHEN, "type": "event_msg", "payload": {"type": kind, **payload}}

    def item(kind, **fields):
        return event("item_completed", item={"type": kind, **fields})

    yield {"timestamp": WHEN, "type": "session_meta", "payload": {"id": name}}
    for prompt, conclusion in turns:
        added = {"type": "message", "role": "user", "content": [{"text": f"# AGENTS.md {HIDDEN}"}]}
        yield {"type": "response_item", "payload": added}
        yield item("UserMessage", content=[{"type": "text", "text": prompt}])
        yield item("AgentMessage", content=[{"type": "Text", "text": f"Let me look at {HIDDEN}."}])
        yield item("CommandExecution", aggregated_output=HIDDEN)
        yield event("task_complete", last_agent_message=conclusion)
        yield event("task_complete", last_agent_message=None)


def gemini(name, turns):
    def row(key, kind, content, **more):
        return {"id": key, "timestamp": WHEN, "type": kind, "content": content, **more}

    yield {"sessionId": name, "projectHash": "eab41c49", "startTime": WHEN, "kind": "main"}
    yield row("0", "user", [{"text": f"<session_context>\n{HIDDEN}</session_context>"}])
    for n, (prompt, conclusion) in enumerate(turns):
        typed = f"<hook_context>{HIDDEN}</hook_context>\n\n{prompt}"
        yield row(f"a{n}", "user", [{"text": typed}, {"text": HIDDEN}])
        yield {"$set": {"lastUpdated": WHEN}}
        yield row(f"b{n}", "gemini", f"Let me look at {HIDDEN}.")
        yield row(f"b{n}", "gemini", f"Let me look at {HIDDEN}.", toolCalls=[{"result": HIDDEN}])
        yield row(f"c{n}", "user", [{"functionResponse": {"response": {"output": HIDDEN}}}])
        yield row(f"d{n}", "gemini", conclusion)
        yield row(f"e{n}", "user", [{"text": f"I ran the following shell command:\n{HIDDEN}"}])


def transcript(folder, *turns, name="one", agent=claude):
    path = folder / f"{name}.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in agent(name, turns)))
    return path
