"""Characters that are stored as positions in the Symbol and Wingdings fonts."""

_SYMBOL_FROM_0X20 = (
    " !∀#∃%&∋()∗+,−./0123456789:;<=>?"
    "≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_"
    "‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼"
)
_SYMBOL_FROM_0XA0 = "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…│─↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑"
_FONTS = {
    "symbol": dict(enumerate(_SYMBOL_FROM_0X20, 0x20)) | dict(enumerate(_SYMBOL_FROM_0XA0, 0xA0)),
    "wingdings": {
        0x4A: "☺", 0x4C: "☹", 0x6F: "☐", 0x71: "☐", 0x78: "☒", 0xA8: "☐", 0xDF: "←", 0xE0: "→",
        0xE1: "↑", 0xE2: "↓", 0xE7: "←", 0xE8: "→", 0xFB: "✗", 0xFC: "✓", 0xFD: "☒", 0xFE: "☑",
    },
}  # fmt: skip
_PRIVATE = range(0xF000, 0xF100)


def symbol(code: int, font: str | None) -> str:
    """The character at a position of a font; "" for an ornament."""
    if (characters := _FONTS.get((font or "").lower())) is not None:
        return characters.get(code & 0xFF, "")
    return "" if code in _PRIVATE or "dings" in (font or "") else chr(code)


def with_symbols(text: str, font: str | None) -> str:
    """The text with the private characters of a symbol font made readable."""
    return "".join(symbol(ord(each), font) if ord(each) in _PRIVATE else each for each in text)
