"""What of a ticket stays out of the wiki: restricted comments, their files, e-mail addresses."""

import json
import re
from collections.abc import Sequence

from copydesk.prose.words import UNSPACED
from copydesk.sources.jira.api import Json
from copydesk.sources.jira.listing import milliseconds

_REMOVED = "(e-mail removed)"
_LETTER = rf"[^\W{UNSPACED}]"  # Chinese and Japanese leave no space around an address
_NAME = rf"(?:{_LETTER}|[.%+\\'-])"
_DOMAIN = rf"(?:(?:{_LETTER}|-){{1,63}}\.){{1,8}}(?:(?![\d_]){_LETTER}){{2,63}}"
_ADDRESS = re.compile(
    rf"(?<!{_NAME})(?:mailto:)?(?P<name>{_NAME}{{1,256}}?)(?:@|%40)(?P<domain>{_DOMAIN})"
)
_MAILTO = re.compile(r"\[((?:\\.|[^\[\]\\\n])*)\]\(<?mailto:[^()\s]*\)", re.IGNORECASE)
_FILE_NAME = re.compile(r"\.(png|jpe?g|gif|svg|webp|js|java|service|socket)$", re.IGNORECASE)
_UPLOADED_WITHIN = 10 * 60_000  # milliseconds between a file and the comment that it came with


def is_restricted(fields: Json) -> bool:
    """By a security level or, in a team-managed project, to some of its roles."""
    roles = (fields.get("issuerestriction") or {}).get("issuerestrictions") or {}
    return bool(fields.get("security")) or any(roles.values())


def is_internal(comment: Json) -> bool | None:
    """Whether Service Management hides it from customers. None where the comment does not say."""
    said = [comment[key] is False for key in ("jsdPublic", "public") if key in comment]
    for found in comment.get("properties") or []:
        if found.get("key") == "sd.public.comment":
            said.append(str((found.get("value") or {}).get("internal")).lower() == "true")
    return any(said) if said else None


def came_with(attachment: Json, comments: Sequence[Json]) -> bool:
    """Jira does not record which comment a file belongs to, so this errs towards yes."""
    name = json.dumps(attachment.get("filename"))[1:-1]
    for comment in comments:
        times = [milliseconds(comment[key]) for key in ("created", "updated") if comment.get(key)]
        uploaded = milliseconds(attachment["created"]) if attachment.get("created") else None
        is_near = uploaded and any(abs(uploaded - time) < _UPLOADED_WITHIN for time in times)
        if name in json.dumps(comment.get("body")) or (is_near and _by(attachment) == _by(comment)):
            return True
    return False


def without_addresses(text: str) -> str:
    if "@" not in text and "%40" not in text:
        return text
    return _ADDRESS.sub(_removed, _MAILTO.sub(r"\1", text))


def _removed(found: re.Match[str]) -> str:
    if found["name"] == "git" or _FILE_NAME.search(found["domain"]):  # icon@2x.png
        return found[0]
    return re.sub(r"[^'].*", _REMOVED, found["name"])  # an opening quote stays


def _by(item: Json) -> object:
    return (item.get("author") or {}).get("displayName")
