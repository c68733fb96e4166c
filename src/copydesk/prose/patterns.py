"""Regular expressions that take too long to compile for every command to pay for them."""

import re
from collections.abc import Callable
from functools import cache, partial


def when_needed(pattern: str, flags: int = 0) -> Callable[[], re.Pattern[str]]:
    return cache(partial(re.compile, pattern, flags))
