"""The stretches of a scanned line that are struck out. Only the extra `ocr` can import this."""

from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

_SHORTEST = 1.5  # in heights of the strip; longer than any stroke of a letter
# The share of a stroke that has ink just above it, and just below. More is a blot.
_LEAST_INK, _MOST_INK = 0.15, 0.5


def struck_spans(strip: NDArray[Any]) -> Iterator[tuple[float, float]]:
    """Where each starts and ends, as shares of the width of a strip that holds one level line."""
    height, width = strip.shape[:2]
    gray = cv2.cvtColor(strip, cv2.COLOR_BGR2GRAY)
    ink = cv2.threshold(gray, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    if height < 12 or ink.mean() > 0.5:
        return
    stroke = np.ones((1, int(_SHORTEST * height) | 1), np.uint8)
    strokes = cv2.morphologyEx(ink, cv2.MORPH_OPEN, stroke)
    found = cv2.connectedComponentsWithStats(strokes)[2][1:]
    reach, done = max(2, height // 12), 0
    for x, y, length, thickness, _ in sorted(found.tolist()):
        if x >= done and 0.35 * height < y and y + thickness < 0.72 * height:
            sides = ink[[y - reach, y + thickness + reach - 1], x : x + length]
            if thickness < 0.2 * height and all(_LEAST_INK < s.mean() < _MOST_INK for s in sides):
                done = x + length
                yield x / width, done / width
