"""Web addresses, as users type them and as the ledger records them."""

import hashlib
import re
from urllib.parse import quote, unquote, urlsplit, urlunsplit

from copydesk.errors import UsageError

DEFAULT_PORTS = {"http": 80, "https": 443}

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_TRACKING = re.compile(r"utm_\w+|fbclid|gclid|msclkid|mc_cid|mc_eid", re.IGNORECASE)
_SECRET = re.compile(
    r"(access|private|auth)[_-]?token|api[_-]?key|password|client_secret|sig|signature"
    r"|awsaccesskeyid|x-(amz|goog)-[\w-]+",
    re.IGNORECASE,
)
_MASK = "masked-"


def is_url(spec: str) -> bool:
    """Whether this is an http or https address, as opposed to a path."""
    return spec.lstrip().lower().startswith(("http://", "https://"))


def has_scheme(spec: str) -> bool:
    return bool(_SCHEME.match(spec.lstrip()))


def normalise_url(url: str) -> str:
    """One spelling for each address, without credentials, tracking parameters or fragment."""
    try:
        parts = urlsplit(url.strip())
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not host or re.search(r"[\s\ud800-\udfff]", host):
        raise UsageError(f"{without_credentials(url)} is not a valid URL: check its host and port")
    place = f"[{host}]" if ":" in host else host
    if port not in (None, DEFAULT_PORTS.get(parts.scheme)):
        place += f":{port}"
    query = "&".join(filter(None, map(_parameter, parts.query.split("&"))))
    return urlunsplit((parts.scheme, place, _without_dots(_escaped(parts.path)), query, ""))


def without_credentials(url: str) -> str:
    """What a message may show of an address that cannot be parsed."""
    bare = re.sub(r"//.*@", "//", url.strip()).partition("?")[0]
    return bare.encode(errors="backslashreplace").decode()


def _parameter(pair: str) -> str:
    name, _, value = pair.partition("=")
    if _TRACKING.fullmatch(name) or _SECRET.fullmatch(name):
        return ""
    # A token may be a secret or the very name of the document, so it is hidden but kept distinct.
    if name.lower() == "token" and not value.startswith(_MASK):
        return f"{name}={_MASK}{hashlib.sha256(_escaped(value).encode()).hexdigest()[:10]}"
    return _escaped(pair)


def _escaped(text: str) -> str:
    def plainest(escape: re.Match[str]) -> str:
        character = unquote(escape[0])
        return character if re.fullmatch(r"[A-Za-z0-9._~-]", character) else escape[0].upper()

    escaped = quote(text, safe="/%:@!$&'()*+,;=?[]", errors="surrogateescape")
    return re.sub(r"%[0-9a-fA-F]{2}", plainest, escaped)


def _without_dots(path: str) -> str:
    kept: list[str] = []
    steps = path.split("/")[1:]
    for step in steps:
        if step == "..":
            kept = kept[:-1]
        elif step != ".":
            kept.append(step)
    if steps and steps[-1] in (".", ".."):
        kept.append("")
    return "/" + "/".join(kept)
