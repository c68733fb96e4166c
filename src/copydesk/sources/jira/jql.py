"""A user's JQL, made safe to combine with conditions of our own."""

import re

from copydesk.errors import UsageError

_TOKEN = re.compile(
    r"""\\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|(?P<open>\()|(?P<close>\))"""
    r"""|(?P<quote>["'])|(?P<order>\border\s+by\b)""",
    re.IGNORECASE | re.DOTALL,
)
_EVERYTHING = "project is not EMPTY"  # Cloud refuses a query with no restriction


def restriction_of(jql: str) -> str:
    """The query without its ORDER BY. Parentheses around it cannot be closed from inside."""
    depth, end = 0, len(jql)
    for token in _TOKEN.finditer(jql):
        depth += bool(token["open"]) - bool(token["close"])
        if token["quote"]:
            raise UsageError(f"the JQL never closes the quote at character {token.start() + 1}")
        if depth < 0:
            raise UsageError(f"the JQL has one ')' too many, at character {token.start() + 1}")
        if token["order"] and not depth:
            end = token.start()
            break
    # What else is wrong, Jira says best.
    return jql[:end].strip() or _EVERYTHING


def project_jql(key: str) -> str:
    return f"project = {quoted(key)}"


def quoted(value: str) -> str:
    """The value in quotes, since project keys such as ON and SET are words of JQL."""
    return '"{}"'.format(re.sub(r'["\\]', r"\\\g<0>", value))
