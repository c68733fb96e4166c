"""The words in a picture, found by RapidOCR. Only the extra `ocr` can import this module."""

import os
from functools import cache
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
    texts, confidences = _read(pixels, quads)

    matrix, (width, height) = _levelling(quads, pixels)
    page = Page(Box(0, 0, width * _POINTS, height * _POINTS), scanned=True)
    for quad, text, confidence in zip(quads, texts, confidences, strict=True):
        if text.strip() and confidence >= _LEAST_CONFIDENCE:
            page.words.append(
                _word(text.strip(), (quad @ matrix[:, :2].T + matrix[:, 2]) * _POINTS)
            )
        else:
            page.unmapped_share += float(_lengths(quad[None])[0] / _lengths(quads).sum())
    page.words.sort(key=lambda word: word.baseline)
    for order, word in enumerate(page.words):
        word.order = order
    page.rules = _rules(cv2.warpAffine(pixels, matrix, (width, height), borderValue=(255,) * 3))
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
    # Files are read side by side, and idle threads spin.
    threads = {"EngineConfig.onnxruntime.intra_op_num_threads": 1}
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


def _levelling(quads: Quads, pixels: Pixels) -> tuple[Pixels, tuple[int, int]]:
    """The affine map that makes the lines level, and the size of the picture after it."""
    directions = quads[:, 1] - quads[:, 0]
    dx, dy = (directions * _lengths(quads)[:, None]).sum(axis=0)
    rotation = np.array([[dx, dy], [-dy, dx]], np.float64) / (np.hypot(dx, dy) or 1)
    height, width = pixels.shape[:2]
    corners = np.array([[0, 0], [width, 0], [width, height], [0, height]]) @ rotation.T
    extent = np.maximum(np.ptp(corners, axis=0), 1)
    return np.column_stack([rotation, -corners.min(axis=0)]), (int(extent[0]), int(extent[1]))


def _word(text: str, quad: Pixels) -> Word:
    """A whole line, or a cell's share of it. The detector pads what it finds."""
    height = float(np.linalg.norm(quad[3] - quad[0]))
    size, middle = 0.8 * height, float(quad[:, 1].mean())
    left, right = float(quad[:, 0].min()), float(quad[:, 0].max())
    padding = min(0.2 * height, (right - left) / 4)
    return Word(text, left + padding, right - padding, middle + 0.3 * size, Style(round(size, 1)))


def _rules(pixels: Pixels) -> list[Box]:
    """The long, thin strokes of a level picture."""
    gray = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
    ink = cv2.adaptiveThreshold(
        gray, 255, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, 15, 20
    )
    rules = []
    for shape in ((1, 60), (60, 1)):
        strokes = cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones(shape, np.uint8))
        for x, y, width, height, _ in cv2.connectedComponentsWithStats(strokes)[2][1:].tolist():
            if min(width, height) < 12:
                rules.append(Box(*(_POINTS * side for side in (x, y, x + width, y + height))))
    return rules
