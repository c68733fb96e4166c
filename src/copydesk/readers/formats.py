"""Tell a document's format: by its content first, then by its name and media type."""

import codecs
import email.message
import re
from pathlib import PurePosixPath

from copydesk.errors import DocumentError
from copydesk.prose.decoding import decode, wide_encoding
from copydesk.readers.containers import ole_format, zip_format
from copydesk.readers.registry import BUILT_IN, IMAGES, readers_for
from copydesk.records.document import Payload
from copydesk.settings import ReaderSettings

_ALIASES = {
    **dict.fromkeys(("htm", "xhtml", "shtml"), "html"),
    **dict.fromkeys(("markdown", "mdown", "mkd", "mdx", "qmd", "rmd"), "md"),
    **{"jpeg": "jpg", "tif": "tiff", "tab": "tsv", "text": "txt", "mhtml": "mht"},
    **{"mbx": "mbox"},
    **{"docm": "docx", "dotx": "docx", "xlsm": "xlsx", "pptm": "pptx", "ppsx": "pptx"},
}
_MEDIA_TYPES = {
    "text/html": "html",
    "application/xhtml+xml": "html",
    "text/markdown": "md",
    "text/x-markdown": "md",
    "text/csv": "csv",
    "text/tab-separated-values": "tsv",
    "message/rfc822": "eml",
    "application/mbox": "mbox",
    "application/pdf": "pdf",
}
_SIGNATURES = {
    "pdf": rb"(\xef\xbb\xbf)?\s*%PDF-",
    "rtf": rb"(\xef\xbb\xbf)?\s*\{\\rtf",
    "png": rb"\x89PNG\r\n",
    "jpg": rb"\xff\xd8\xff",
    "gif": rb"GIF8[79]a",
    "tiff": rb"II\*\x00|MM\x00\*",
    "webp": rb"RIFF....WEBP",
    "bmp": rb"BM....\x00{4}...\x00[\x0c\x28\x38\x6c\x7c]\x00{3}",
}
_OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_BINARY = {
    "pdf",
    "docx",
    "pptx",
    "xlsx",
    "doc",
    "ppt",
    "xls",
    "odt",
    "epub",
    "msg",
    *IMAGES.split(),
}
_TEXTUAL = {"txt", "md", "csv", "tsv", "html", "eml", "mht", "mbox", "rst", "org"}
_OWN = {file_format for entry in BUILT_IN for file_format in entry.formats}
# Text, but drawings and page styling, with nothing in them to read.
_NOT_PROSE = {"svg", "css", "eps", "ps", "map"}
_PROLOGUE = r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)*+"
_HTML_PAGE = re.compile(_PROLOGUE + r"<(!doctype\s+html|html|head|body)[\s>]", re.I | re.S)
_HTML_PART = re.compile(
    _PROLOGUE + r"<(div|p|table|h[1-6]|meta|title|article|section|main|ul|style)[\s>]", re.I | re.S
)
_HEADER_BLOCK = re.compile(r"(?:From .*\n)?(?:[\w-]+:.*\n(?:[ \t].*\n)*+)++")
_TRANSPORT_HEADER = re.compile(r"^(mime-version|message-id|received|return-path):", re.I | re.M)
# A line of a message that begins with "From " has no time of day, nor a header under it.
MAILBOX_SEPARATOR = re.compile(rb"^From \S+ .*\d:\d\d.*\n(?=[\w-]+:)", re.MULTILINE)
_ENDS_IN_CR = re.compile(rb"[^\r\n]*+\r++(?!\n)")  # said of the first line
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f\ufffd]")
_SERVERS_ERROR = re.compile(_PROLOGUE + r'<error\b|\s*\{.{0,200}"(error|message)', re.I | re.S)
_SHORTEST_MISNAMED = 200


def detect_format(payload: Payload, settings: ReaderSettings) -> str:
    """The format by its usual extension. It may be one that no reader takes."""
    claimed = extension(payload.name)
    if not payload.data:
        raise DocumentError("empty", "The file is empty.")
    if claimed and claimed not in _OWN and next(readers_for(claimed, settings), None):
        return claimed  # a plug-in's
    if found := _by_signature(payload.data, claimed, settings):
        return found
    labelled = _MEDIA_TYPES.get(_content_type(payload).get_content_type())
    head = _head(payload.data)
    if MAILBOX_SEPARATOR.match(head.encode()) and MAILBOX_SEPARATOR.search(
        mail_bytes(payload.data), pos=1
    ):
        return "mbox"
    if _is_text(payload.data, head):
        return _text_format(head, claimed, labelled)
    if claimed in _BINARY or labelled == "pdf":
        raise _not_what_it_claims(claimed if claimed in _BINARY else "pdf")
    return claimed if claimed and claimed not in _OWN else "binary"


def extension(name: str) -> str:
    suffix = PurePosixPath(name.strip()).suffix.lower().removeprefix(".")
    return _ALIASES.get(suffix, suffix)


def charset(payload: Payload) -> str | None:
    return _content_type(payload).get_content_charset()


def mail_bytes(data: bytes) -> bytes:
    """Mail as its parser needs it. It stays bytes, since each part has a charset of its own."""
    if wide_encoding(data):
        return decode(data).encode()
    data = data.removeprefix(codecs.BOM_UTF8)
    return re.sub(rb"\r\n?", b"\n", data) if _ENDS_IN_CR.match(data) else data


def _head(data: bytes) -> str:
    """The opening text. Formats differ in their ASCII, so its code page need not be guessed."""
    head = data[:16384].removeprefix(codecs.BOM_UTF8)
    return decode(head if wide_encoding(head) else head.decode("latin-1").encode())


def _content_type(payload: Payload) -> email.message.Message:
    header = email.message.Message()
    header["Content-Type"] = payload.media_type or ""
    return header


def _by_signature(data: bytes, claimed: str, settings: ReaderSettings) -> str | None:
    head = data[:1024]
    for found, signature in _SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            return found
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        inside, container = zip_format(data, settings), "zip"
    elif head.startswith(_OLE):
        inside, container = ole_format(data), "binary"
    else:
        after_junk = b"%PDF-" in head and (claimed == "pdf" or b"%%EOF" in data[-32:])
        return "pdf" if after_junk else None
    if inside is None and claimed in _BINARY:
        raise _not_what_it_claims(claimed)
    return inside or (claimed if claimed and claimed not in _OWN else container)


def _is_text(data: bytes, head: str) -> bool:
    body = head.rstrip("\x00")  # some programs pad a file to a whole block
    if not body:
        return not head
    if wide_encoding(data) and not data.startswith((b"\xff\xfe", b"\xfe\xff")):
        # Binary numbers have a pattern of zeros too, but no spaces or line ends.
        return not _CONTROL.search(body) and (body.isascii() or " " in body or "\n" in body)
    return len(_CONTROL.findall(body)) <= len(body) // 50 + (len(body) > 20)


def _text_format(head: str, claimed: str, labelled: str | None) -> str:
    if not head.strip():
        return "txt"  # found empty once it is all decoded
    if head.startswith("version https://git-lfs"):
        raise DocumentError(
            "corrupt", "This is a Git LFS pointer. Run `git lfs pull` for the file."
        )
    if _HTML_PAGE.match(head) and (claimed != "md" or re.search("</(head|body)>", head, re.I)):
        return "html"
    if labelled in _TEXTUAL and (labelled != "html" or "<" in head):
        return labelled
    if claimed in _TEXTUAL - {"txt"} or claimed in _NOT_PROSE:
        return claimed
    if (headers := _HEADER_BLOCK.match(head)) and _TRANSPORT_HEADER.search(headers[0]):
        return "eml"
    if claimed != "txt" and _HTML_PART.match(head):
        return "html"
    if claimed in ("xls", "xlsx") and re.match(r"(.*[,;\t].*\n){2}", head + "\n"):
        return "csv"  # as many programs export "to Excel"
    if claimed in _BINARY and (len(head) < _SHORTEST_MISNAMED or _SERVERS_ERROR.match(head)):
        raise _not_what_it_claims(claimed)
    return "txt"


def _not_what_it_claims(claimed: str) -> DocumentError:
    return DocumentError(
        "corrupt",
        f"This should be a {claimed.upper()} file, but its content is not. "
        "Copy or download it again.",
    )
