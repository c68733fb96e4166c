"""The words in a picture, found by RapidOCR. Only the extra `ocr` can import this module."""

import math
import os
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import cv2
import numpy as np
import onnxruntime
import rapidocr
from numpy.typing import NDArray
from PIL.Image import Image

from copydesk.readers.pdf.page import Box, Page, Style, Word
from copydesk.readers.pdf.scan_strikes import struck_spans
from copydesk.readers.pdf.strikes import struck_out

Pixels = NDArray[Any]
Quads = NDArray[np.float32]  # four corners each, clockwise from where the text begins at its top

LONGEST_SIDE = 2000  # pixels; 180 dpi for a letter
_POINTS = 0.4  # per pixel, for such a page
_LEAST_CONFIDENCE = 0.6
_SAMPLES = 4
_STRETCH = 1.4  # the model drops narrow letters and spaces unless a line is widened


def recognise(image: Image) -> Page:
    """The picture as an upright page, however it was turned or skewed."""
    pixels = np.ascontiguousarray(np.asarray(image.convert("RGB"))[:, :, ::-1])
    found = _engine()(pixels, use_det=True, use_cls=False, use_rec=False)
    boxes = getattr(found, "boxes", None)
    if boxes is None or not len(boxes):
        return Page(Box(0, 0, 1, 1), scanned=True)
    quads = _facing_up(pixels, np.asarray(boxes, np.float32))
    parts = [part for quad in quads for part in _parted_at_strikes(pixels, quad)]
    quads = np.asarray([quad for quad, _ in parts], np.float32)
    texts, confidences = _read(pixels, quads)
    texts = [
        struck_out(t) if is_struck else t for t, (_, is_struck) in zip(texts, parts, strict=True)
    ]

    gray = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
    ink = cv2.adaptiveThreshold(
        gray, 255, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, 15, 15
    )
    matrix, (width, height) = _levelling(_slope(quads, ink), ink)
    ink = cv2.warpAffine(ink, matrix, (width, height))
    page = Page(Box(0, 0, width * _POINTS, height * _POINTS), rules=_rules(ink), scanned=True)
    shares = _lengths(quads) / _lengths(quads).sum()
    for quad, text, confidence, share in zip(quads, texts, confidences, shares, strict=True):
        if text.strip() and confidence >= _LEAST_CONFIDENCE:
            page.words.append(_word(text.strip(), quad @ matrix[:, :2].T + matrix[:, 2], ink))
        else:
            page.unmapped_share += float(share)
    page.words.sort(key=lambda word: word.baseline)
    for order, word in enumerate(page.words):
        word.order = order
    return page


@cache
def _engine() -> Any:
    """With the models named that ship in RapidOCR's wheel, it never downloads one."""
    onnxruntime.disable_telemetry_events()
    models = Path(rapidocr.__file__).parent / "models"
    paths = {
        f"{stage}.model_path": str(max(models.glob(f"*_{stage.lower()}_*.onnx")))
        for stage in ("Det", "Cls", "Rec")
    }
    quiet = {"Global.log_level": "critical"}
    # Not every core, as other files are read meanwhile and idle threads spin.
    cores = min(max((os.cpu_count() or 1) // 2, 1), 4)
    threads = {"EngineConfig.onnxruntime.intra_op_num_threads": cores}
    sizes = {
        "Det.limit_type": "max",
        "Global.max_side_len": 4 * LONGEST_SIDE,
        "Rec.rec_batch_num": 1,
    }
    return rapidocr.RapidOCR(params=paths | quiet | threads | sizes)


def _lengths(quads: Quads) -> Pixels:
    lengths: Pixels = np.linalg.norm(quads[:, 1] - quads[:, 0], axis=1)
    return lengths


def _facing_up(pixels: Pixels, quads: Quads) -> Quads:
    """Lines run along their longer side, and in the direction in which they read better."""
    if _lengths(np.roll(quads, -1, axis=1)).sum() > _lengths(quads).sum():
        quads = np.roll(quads, -1, axis=1)
    sample = quads[np.argsort(_lengths(quads))[len(quads) // 2 :][:_SAMPLES]]
    upright = np.mean(_read(pixels, sample)[1])
    if upright < 0.97 and np.mean(_read(pixels, np.roll(sample, 2, axis=1))[1]) > upright:
        return np.roll(quads, 2, axis=1)
    return quads


def _parted_at_strikes(pixels: Pixels, quad: Quads) -> Iterator[tuple[Quads, bool]]:
    """A line's parts, each with whether it is struck out."""
    strip = _strip(pixels, quad)
    cuts = [0, *(share for span in struck_spans(strip) for share in span), 1]
    along_top, along_foot = quad[1] - quad[0], quad[2] - quad[3]
    for index, (start, end) in enumerate(pairwise(cuts)):
        if len(cuts) == 2 or (end - start) * strip.shape[1] > 0.8 * strip.shape[0]:
            top = [quad[0] + share * along_top for share in (start, end)]
            foot = [quad[3] + share * along_foot for share in (end, start)]
            yield np.asarray(top + foot, np.float32), index % 2 == 1


def _read(pixels: Pixels, quads: Quads) -> tuple[list[str], list[float]]:
    result = _engine().recognize_txt([_strip(pixels, quad) for quad in quads])
    return list(result.txts), list(result.scores)


def _strip(pixels: Pixels, quad: Quads) -> Pixels:
    width = max(1, int(_STRETCH * np.linalg.norm(quad[1] - quad[0])))
    height = max(1, int(np.linalg.norm(quad[3] - quad[0])))
    corners = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    matrix = cv2.getPerspectiveTransform(np.ascontiguousarray(quad), corners)
    return cv2.warpPerspective(
        pixels, matrix, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )


def _slope(quads: Quads, ink: Pixels) -> float:
    """The angle of the lines: roughly their boxes', exactly that at which the ink lines up best."""
    dx, dy = ((quads[:, 1] - quads[:, 0]) * _lengths(quads)[:, None]).sum(axis=0)
    rough = float(np.arctan2(dy, dx))
    ys, xs = (axis[:: 1 + len(axis) // 50_000] for axis in np.nonzero(ink))
    if not len(xs):
        return rough

    def sharpness(angle: float) -> int:
        heights = ys * np.cos(angle) - xs * np.sin(angle)
        return int(np.square(np.bincount((heights - heights.min() + 0.5).astype(int))).sum())

    return max((rough + math.radians(step / 20) for step in range(-24, 25)), key=sharpness)


def _levelling(slope: float, ink: Pixels) -> tuple[Pixels, tuple[int, int]]:
    """The affine map that makes the lines level, and the size of the picture after it."""
    rotation = np.array([[np.cos(slope), np.sin(slope)], [-np.sin(slope), np.cos(slope)]])
    height, width = ink.shape
    corners = np.array([[0, 0], [width, 0], [width, height], [0, height]]) @ rotation.T
    extent = np.maximum(np.ptp(corners, axis=0), 1)
    return np.column_stack([rotation, -corners.min(axis=0)]), (int(extent[0]), int(extent[1]))


def _word(text: str, quad: Pixels, ink: Pixels) -> Word:
    """A whole line, or a cell's share of it, without the padding that the detector adds."""
    height, middle = float(np.linalg.norm(quad[3] - quad[0])), float(quad[:, 1].mean())
    left, right = max(0, int(quad[:, 0].min())), int(quad[:, 0].max())
    band = ink[max(0, int(middle - height / 4)) : int(middle + height / 3), left:right]
    if len(inked := np.flatnonzero(band.any(axis=0))):
        left, right = left + int(inked[0]), left + int(inked[-1]) + 1
    size = 0.72 * height
    if len(text) > 7 and text.isascii():
        # The height alone swings with the letters that rise and fall.
        size = (size * min(2 * (right - left) / len(text), 1.4 * size)) ** 0.5
    style = Style(max(round(size * _POINTS, 1), 1))
    return Word(text, left * _POINTS, right * _POINTS, (middle + 0.3 * size) * _POINTS, style)


def _rules(ink: Pixels) -> list[Box]:
    """The long, thin strokes of a level picture."""
    rules = []
    for shape in ((1, 50), (50, 1)):
        strokes = cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones(shape, np.uint8))
        found = cv2.connectedComponentsWithStats((strokes > 100).astype(np.uint8))[2][1:]
        for x, y, width, height, _ in found.tolist():
            if min(width, height) < 12:
                rules.append(Box(*(_POINTS * side for side in (x, y, x + width, y + height))))
    return rules
