"""Bytes to text, however an editor saved them."""

import codecs

_WIDE_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# What is labelled with one of these is in practice written in its superset.
_SUPERSETS = {
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "shift_jis_2004": "cp932",
    "euc_kr": "cp949",
    "tis-620": "cp874",
}
# As guesses, these win over cp1252 on English text with one accent.
_RARE = tuple(f"iso8859-{part}" for part in (3, 4, 10, 13, 14, 15, 16))
_ISO_2022_ESCAPE = b"\x1b$"


def decode(data: bytes, declared: str | None = None) -> str:
    """The text, with "\\n" for every line end. Never fails.

    `declared` is the charset that a header or tag claims. A byte order mark beats it, and so do
    bytes that are valid UTF-8, which other encodings hardly ever are by chance.
    """
    text = data.decode(wide_encoding(data) or _narrow_encoding(data, declared), "replace")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def wide_encoding(data: bytes) -> str | None:
    """UTF-16 or UTF-32, where a byte order mark or the pattern of zero bytes shows it."""
    for mark, encoding in _WIDE_MARKS:
        if data.startswith(mark):
            return encoding
    head = data[:4096]
    even = head[0::2].count(0)
    odd = head[1::2].count(0)
    if len(head) >= 4 and not any(head[2::4] + head[3::4]) and all(head[0::4][:8]):
        return "utf-32-le"
    if max(even, odd) * 40 > len(head) and min(even, odd) * 4 < max(even, odd):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _narrow_encoding(data: bytes, declared: str | None) -> str:
    # Every command reads its settings through here, and chardet takes 0.1 s to start.
    if data.decode(errors="ignore").encode() == data and _ISO_2022_ESCAPE not in data:
        return "utf-8"

    from chardet import EncodingEra, detect_all
    from chardet.registry import lookup_encoding

    named = lookup_encoding(declared or "")
    # Servers and mailers claim ASCII or Unicode whatever they send, so that claim says nothing.
    claimed = named if named and not named.startswith(("ascii", "utf")) else None
    in_use = EncodingEra.MODERN_WEB | EncodingEra.LEGACY_ISO
    guesses = detect_all(
        data,
        ignore_threshold=True,
        encoding_era=EncodingEra.ALL if claimed else in_use,
        include_encodings=(claimed, "utf-8", "utf-8-sig") if claimed else None,
        exclude_encodings=None if claimed else _RARE,
        no_match_encoding=claimed or "cp1252",
        prefer_superset=False,  # it would read ISO 8859-5 as cp1251, whose letters differ
        compat_names=False,
        max_bytes=len(data),
    )
    # A few words fit several code pages about equally well, and most such files are cp1252.
    found = max(guesses, key=lambda g: g["confidence"] * (1.2 if g["encoding"] == "cp1252" else 1))
    encoding = found["encoding"] or claimed or "cp1252"  # None: it takes the bytes for binary
    return _SUPERSETS.get(encoding, encoding)
