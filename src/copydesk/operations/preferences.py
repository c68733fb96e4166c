"""The memories of the category `preference`, which an agent is given as a conversation starts."""

from copydesk.prose.words import estimate_tokens
from copydesk.records.actors import is_agent
from copydesk.redaction.gate import redacted
from copydesk.wiki.edits.memories import memory_of, text_of
from copydesk.wiki.store.wiki import Wiki

PREFERENCE = "preference"

_OPENING = "The people you work for keep these preferences in their wiki:"
_LEFT_OUT = "({} more did not fit; `copydesk memories` lists them.)"


def preferences(wiki: Wiki) -> dict[str, str]:
    """The line for each page: people's before agents', and then the newest first."""
    memories = (memory_of(wiki.folder, row) for row in wiki.ledger.pages.all("memory"))
    chosen = [memory for memory in memories if memory.kind == PREFERENCE]
    chosen.sort(key=lambda memory: (not is_agent(memory.by or ""), memory.at or ""), reverse=True)
    return {
        memory.id: (text_of(wiki.folder, memory.id) or memory.title)
        + (f" (noted by {memory.by})" if is_agent(memory.by or "") else "")
        for memory in chosen
    }


def briefing(wiki: Wiki, budget: int) -> str:
    """As many as fit in `budget` tokens, each whole. Empty where there is none."""
    lines = [f"- {line}" for line in redacted(list(preferences(wiki).values()))]
    kept = [_OPENING]
    for line in lines:
        if estimate_tokens("\n".join([*kept, line, _LEFT_OUT.format(len(lines))])) <= budget:
            kept.append(line)
    if left_out := len(lines) - len(kept) + 1:
        kept.append(_LEFT_OUT.format(left_out))
    text = "\n".join(kept)
    return text if lines and estimate_tokens(text) <= budget else ""
