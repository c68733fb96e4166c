"""Raised and lowered characters in plain text, so that they join no number or word."""

import re

_FORMS = {
    "superscript": str.maketrans("0123456789+-−–n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻ⁿ"),
    "subscript": str.maketrans("0123456789+-−–n", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋ₙ"),
}
_HAS_FORMS = re.compile(r"(?:[-+−–\d\s]|,(?!\d{3})|\bn\b)+|[-+−–\d\s]+[.,]\s*")
# The endings of 1st, 2e, 1o and Mme belong to what they follow.
_ENDING = re.compile(r"st|nd|rd|th|e|er|re|ère|ème|nde?|o|os|me|lle|TM|SM")
_LONGEST = 20  # beyond it, the text is just set small


def scripted(text: str, position: str | None, before: str = "0") -> str:
    """As 10⁶ and H₂O, or else as 10^0.5 and 1998^a. `before` is the text that it follows."""
    core = text.strip()
    if position not in _FORMS or not core or len(core) > _LONGEST:
        return text
    if _HAS_FORMS.fullmatch(text):
        return text.translate(_FORMS[position])
    is_joined = before[-1:].isalnum() or before.endswith(")")
    if not is_joined or text[0].isspace() or _ENDING.fullmatch(core):
        return text
    if not (core[0].isalnum() or core[0] in "-−–+"):
        return text  # ®, * and [3] keep apart by themselves
    if position == "subscript" and not (before[-1].isdigit() or core[0].isdigit()):
        return text  # Vmax
    sign = "^" if position == "superscript" else "_"
    is_one_term = re.fullmatch(r"[-−–]?[\w.,]+", core)
    return text.replace(core, sign + (core if is_one_term else f"({core})"))
