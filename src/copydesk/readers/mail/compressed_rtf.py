"""The compression that Outlook gives a rich-text body, as [MS-OXRTFCP] specifies it."""

from copydesk.errors import DocumentError

_WINDOW = 4096
_PRESET = (
    rb"{\rtf1\ansi\mac\deff0\deftab720{\fonttbl;}{\f0\fnil \froman \fswiss \fmodern \fscript "
    rb"\fdecor MS Sans SerifSymbolArialTimes New RomanCourier{\colortbl\red0\green0\blue0"
    b"\r\n"
    rb"\par \pard\plain\f0\fs20\b\i\u\tab\tx"
)


def decompress_rtf(data: bytes) -> bytes:
    if data[8:12] == b"MELA":
        return data[16:]
    if data[8:12] != b"LZFu":
        raise DocumentError("corrupt", "Its rich text is damaged.")
    text, at = bytearray(_WINDOW) + _PRESET, 16
    while at < len(data):
        flags, at = data[at], at + 1
        for bit in range(8):
            if not flags >> bit & 1:
                text += data[at : at + 1]
                at += 1
                continue
            offset, length = divmod(int.from_bytes(data[at : at + 2]), 16)
            distance, at = (len(text) - offset) % _WINDOW, at + 2
            if not distance:
                return bytes(text[_WINDOW + len(_PRESET) :])
            for _ in range(length + 2):  # byte by byte, as a copy may overlap its own output
                text.append(text[-distance])
    raise DocumentError("corrupt", "Its rich text is cut short.")
