"""What a team's server and its clients agree on."""

from urllib.parse import urlsplit

from pydantic import BaseModel

from copydesk.errors import UsageError

API = "/api/v1"
TOKEN_VARIABLE = "COPYDESK_TOKEN"
TOKEN_PREFIX = "cdk_"


class Problem(BaseModel):
    """The body of every refusal."""

    kind: str
    message: str


def server_url(given: str) -> str:
    """A server's address with no slash at its end. A refusal never repeats it: it may be secret."""
    url = given.strip().rstrip("/").removesuffix(API)
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        (parts.hostname or "").encode("idna")
    except ValueError:
        is_valid = False
    if not is_valid or not url.isprintable() or {*" ?#@"} & {*url}:
        raise UsageError(
            "a server's address looks like https://wiki.example.org, with no token, password or"
            " query in it"
        )
    return url
