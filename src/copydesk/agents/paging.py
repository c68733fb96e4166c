"""Keep an answer within its budget, and say how to get the rest."""

from copydesk.errors import UsageError
from copydesk.prose.escaping import printable
from copydesk.prose.words import estimate_tokens

SPARE_TOKENS = 180  # of a budget, for warnings and the line that says how to go on


def clipped(text: str, budget: int) -> str:
    """The start of the text, cut at the end of a line where there is one near."""
    text = printable(text)
    kept = text[: (budget + 1) * 4]
    while (size := estimate_tokens(kept)) > budget:
        kept = kept[: len(kept) * budget // size]
    return kept if kept == text else kept[: kept.rfind("\n", len(kept) // 2) + 1] or kept


def paged(text: str, offset: int, budget: int, call: str = "again with") -> str:
    """`offset` counts characters."""
    text = printable(text)
    if offset and offset >= len(text):
        raise UsageError(f"the offset is past the end, which is at {len(text)}; start again at 0")
    part = clipped(text[offset:], budget - SPARE_TOKENS)
    end = offset + len(part)
    if end == len(text):
        return part
    left = estimate_tokens(text[end:])
    return f"{part}\n[About {left} tokens more: call {call} offset={end}.]"
