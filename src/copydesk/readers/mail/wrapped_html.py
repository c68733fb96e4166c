"""The HTML that Outlook wraps in RTF. The layout is Microsoft's [MS-OXRTFEX]."""

import re

from copydesk.prose.decoding import decode

_ONLY_FOR_RTF = re.compile(rb"\\htmlrtf1?(?!\d) ?.*?\\htmlrtf0 ?", re.DOTALL)
_REWRITTEN_TAG = re.compile(rb"\{\\\*\\mhtmltag(?:[^{}\\]|\\.)*\}", re.DOTALL)
_TOKEN = re.compile(
    rb"\\'(?P<byte>[0-9a-fA-F]{2})|\\u(?P<code>-?\d+) ?(?:\\'..|\?)?|\\(?P<sign>[\\{}])"
    rb"|\\(?P<word>[a-zA-Z]+)-?\d* ?|\\.|[{}\r\n]"
)
_WORDS = {b"par": b"\n", b"line": b"\n", b"tab": b"\t"}


def wrapped_html(rtf: bytes) -> str:
    start = max(rtf.find(b"{\\*\\htmltag"), 0)
    html = _TOKEN.sub(_meaning, _REWRITTEN_TAG.sub(b"", _ONLY_FOR_RTF.sub(b"", rtf[start:])))
    code_page = re.search(rb"\\ansicpg(\d+)", rtf[:start])
    return decode(html, f"cp{int(code_page[1])}" if code_page else None)


def _meaning(token: re.Match[bytes]) -> bytes:
    if token["byte"]:
        return bytes.fromhex(token["byte"].decode())
    if token["code"]:
        return b"&#%d;" % (int(token["code"]) % 65536)
    return token["sign"] or _WORDS.get(token["word"], b"")
