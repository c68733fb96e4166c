"""What a font's name tells about its looks."""

import re
from functools import lru_cache

_BOLD = re.compile(r"bold|black|heavy|demi|-medi(?!um)|cmbx|cmb10|cmssbx|sfbx|[-.]bd?$", re.I)
_FIXED_PITCH = re.compile(r"mono(?!type)|monl|courier|consol|menlo|cm(sl)?tt|sftt|typewr", re.I)
_TICK_BOXES = {
    "wingdings2": {0x4F: "✗", 0x50: "✓", 0xA3: "☐"} | dict.fromkeys(range(0x51, 0x55), "☒"),
    "wingdings3": {},
    "wingdings": {0xFB: "✗", 0xFC: "✓", 0x78: "☒", 0xFD: "☒", 0xFE: "☒"}
    | dict.fromkeys([0x6F, 0x70, 0x71, 0x72, 0xA8], "☐"),
}


@lru_cache(maxsize=1024)
def looks(name: str) -> tuple[bool, bool]:
    """Whether the font is bold, and whether it has a fixed pitch."""
    family = name.rpartition("+")[2]
    return bool(_BOLD.search(family)), bool(_FIXED_PITCH.search(family))


@lru_cache(maxsize=1024)
def symbols_of(name: str) -> dict[int, str]:
    """The tick boxes of a font of symbols, by the letter or private code point that draws each."""
    family = re.sub(r"[\W_]|#20", "", name.rpartition("+")[2]).lower()
    boxes = next((boxes for start, boxes in _TICK_BOXES.items() if family.startswith(start)), {})
    return {offset + code: box for code, box in boxes.items() for offset in (0, 0xF000)}
