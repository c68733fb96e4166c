"""Bytes to text, however an editor saved them."""

import codecs
import re
from collections import Counter

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# What is labelled with one of these is in practice written in its superset.
_SUPERSETS = {
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "shift_jis": "cp932",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "euc_kr": "cp949",
    "big5": "cp950",
    "tis-620": "cp874",
}
_NOT_CHARSETS = frozenset({"idna", "punycode", "unicode-escape", "raw-unicode-escape", "undefined"})

# Statistical detectors confuse the Latin code pages on short texts. The right page is the one
# under which the accented letters all belong to one language. A tie goes to the earlier page.
_WESTERN = (
    *("äöüßé", "àâæçéèêëîïôœùûüÿ", "áéíñóúü", "àáâãçéêíóôõú", "àèéìòóù", "æøåéü", "åäöéšž"),
    *("áéèëíïóöü", "àçéèíïóòúü", "áðéíóúýþæö", "äöõüšž"),
)
_CENTRAL = (*("ąćęłńóśźż", "áčďéěíňóřšťúůýž", "áäčďéíĺľňóôŕšťúýž", "áéíóöőúüű", "čćđšž", "ăâîşţ"),)
_LATIN_PAGES = {
    "cp1252": _WESTERN,
    "cp1250": _CENTRAL,
    "iso8859-2": _CENTRAL,
    "cp1254": ("çğıİöşüâî",),
    "cp1257": ("ąčęėįšųūž", "āčēģīķļņšūž"),
    "mac_roman": _WESTERN[:7],
    "cp850": _WESTERN[:7],
}
_OTHER_SCRIPTS = [
    *("cp932", "euc_jp", "gb18030", "cp950", "cp949", "cp1251", "koi8_r", "cp866", "iso8859_5"),
    *("cp1253", "iso8859_7", "cp1255", "cp1256", "cp874", "utf_16_le", "utf_16_be"),
]
_INSIDE_WORDS = "’‘´–—…·\xa0\xad"
_SIGNS = _INSIDE_WORDS + "“”„«»•€£¥¢§¶©®™°±×÷µ²³¼½¾ºª¿¡‰†"
_SAMPLE = 200_000
_ESCAPED_BYTES = {
    0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)
}


def decode(data: bytes, declared: str | None = None) -> str:
    """The text, with "\\n" for every line end. Never fails.

    `declared` is the charset that a header or tag claims. A byte order mark beats it, and so do
    bytes that are valid UTF-8, which other encodings hardly ever are by chance.
    """
    return _text(data, declared).lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def wide_encoding(data: bytes) -> str | None:
    """UTF-16 or UTF-32, where a byte order mark or the pattern of zero bytes shows it."""
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return None if mark == codecs.BOM_UTF8 else encoding
    head = data[:4096]
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if len(head) >= 4 and not any(head[2::4] + head[3::4]) and all(head[0::4][:8]):
        return "utf-32-le"
    if max(even, odd) * 40 > len(head) and min(even, odd) * 4 < max(even, odd):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _text(data: bytes, declared: str | None) -> str:
    if wide := wide_encoding(data):
        return data.decode(wide, "replace")
    claimed = _codec(declared)
    if data.isascii():
        if b"\x1b$B" in data:
            return data.decode("iso2022_jp_ext", "replace")
        seven_bit = claimed in ("utf-7", "hz", "iso2022_kr")
        return data.decode(claimed if claimed and seven_bit else "ascii", "replace")
    if (text := _utf8(data)) is not None:
        return text
    if claimed and claimed != "ascii" and not claimed.startswith("utf"):
        text = data.decode(claimed, "replace")
        if text.count("\ufffd") * 20 <= len(text) - len(text.encode("ascii", "ignore")):
            return text
    return data.decode(_guess(data), "replace")


def _codec(label: str | None) -> str | None:
    """Python's name for a charset, or None where it knows none of that name."""
    label = (label or "").strip(" \"'").lower().removeprefix("x-")
    try:
        name = codecs.lookup({"windows-874": "cp874"}.get(label, label)).name
        b"a".decode(name, "replace")  # refuses codecs such as "zlib"
    except (LookupError, ValueError):
        return None
    return None if name in _NOT_CHARSETS else _SUPERSETS.get(name, name)


def _utf8(data: bytes) -> str | None:
    """UTF-8, even with a few Windows bytes pasted in; None where it is something else."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        valid = data.decode("utf-8", "ignore")
    stray = len(data) - len(valid.encode())
    if len(valid) - len(valid.encode("ascii", "ignore")) < 2 * stray:
        return None
    return data.decode("utf-8", "surrogateescape").translate(_ESCAPED_BYTES)


def _guess(data: bytes) -> str:
    lines = (line for line in data.splitlines() if not line.isascii())
    sample = b"\n".join(lines)[:_SAMPLE]
    fits = {page: _fit(sample.decode(page, "replace"), page) for page in _LATIN_PAGES}
    fits["cp1252"] += 0.1  # by far the most common, and names mix its languages
    latin = max(fits, key=fits.__getitem__)
    high = len(sample) - len(sample.decode("ascii", "ignore"))
    in_runs = sum(map(len, re.findall(rb"[\x80-\xff]{3,}", sample)))
    if in_runs * 3 < high and fits[latin] >= 0.7:
        return latin
    for japanese in ("cp932", "euc_jp"):  # on a short text the detector takes these for Korean
        text = sample.decode(japanese, "replace")
        if "\ufffd" not in text[:-1] and len(re.findall("[ぁ-んァ-ヶ]", text)) * 10 > high:
            return japanese

    from charset_normalizer import from_bytes

    whole_lines = sample.rpartition(b"\n")[0] if len(sample) == _SAMPLE else sample
    best = from_bytes(whole_lines or data, cp_isolation=_OTHER_SCRIPTS).best()
    return best.encoding if best and (in_runs or fits[latin] < 0.5) else latin


def _fit(text: str, page: str) -> float:
    """The share of the characters beyond ASCII that make sense in one of the page's languages."""
    letters: Counter[str] = Counter()
    signs = total = 0
    for found in re.finditer(r"[^\x00-\x7f]", text):
        character, total = found[0], total + 1
        before, after = text[found.start() - 1 : found.start()], text[found.end() : found.end() + 1]
        if character in _SIGNS:
            signs += character in _INSIDE_WORDS or not (before.isalpha() and after.isalpha())
        elif not (character.isupper() and before.islower()):
            letters[character if character == "İ" else character.lower()] += 1
    known = max(sum(letters[letter] for letter in alphabet) for alphabet in _LATIN_PAGES[page])
    return (known + signs) / max(total, 1)
