"""What a font's name tells about its looks."""

import re
from functools import lru_cache

_BOLD = re.compile(r"bold|black|heavy|demi|-medi(?!um)|cmbx|cmb10|cmssbx|sfbx|[-.]bd?$", re.I)
_FIXED_PITCH = re.compile(r"mono(?!type)|monl|courier|consol|menlo|cm(sl)?tt|sftt|typewr", re.I)


@lru_cache(maxsize=1024)
def looks(name: str) -> tuple[bool, bool]:
    """Whether the font is bold, and whether it has a fixed pitch."""
    family = name.rpartition("+")[2]
    return bool(_BOLD.search(family)), bool(_FIXED_PITCH.search(family))
