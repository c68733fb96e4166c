"""An image file, opened as a document of scanned pages."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import Image, ImageOps, UnidentifiedImageError

from copydesk.errors import DocumentError
from copydesk.readers.pdf.page import Box, Page

_FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "WEBP", "GIF")


class ImageFile:
    def __init__(self, data: bytes) -> None:
        with _translated_errors():
            self._image = Image.open(io.BytesIO(data), formats=_FORMATS)
            self._frames: int = getattr(self._image, "n_frames", 1)
        self.page_count = self._frames if self._image.format == "TIFF" else 1

    def metadata(self, key: str) -> str:
        """None: the day on which a page was photographed is not the day of its text."""
        return ""

    def warnings(self) -> list[str]:
        is_animated = self._frames > self.page_count and self._image.format != "MPO"
        return [f"only the first of its {self._frames} frames is read"] if is_animated else []

    def page(self, index: int) -> Page:
        return Page(Box(0, 0, 1, 1), pictures=[Box(0, 0, 1, 1)])

    def picture(self, index: int, longest_side: int) -> Image.Image:
        with _translated_errors():
            self._image.seek(index)
            image = _on_paper(ImageOps.exif_transpose(self._image))
        # A long screenshot keeps its width legible; a fax has pixels twice as tall as wide.
        across, down = (float(dots) for dots in self._image.info.get("dpi", (1, 1)))
        tallness = across / down if down > 0 and 0.4 < across / down < 2.5 else 1
        width, height = image.width, image.height * tallness
        scale = min(2, 0.85 * longest_side / (width * height) ** 0.5)
        size = max(1, round(width * scale)), max(1, round(height * scale))
        return image.resize(size, Image.Resampling.LANCZOS)

    def close(self) -> None:
        self._image.close()


def _on_paper(image: Image.Image) -> Image.Image:
    """In eight-bit colour, with white for what is transparent."""
    if image.mode.startswith("I"):
        image = image.convert("I").point(lambda value: value / 256)
    paper = Image.new("RGBA", image.size, "white")
    return Image.alpha_composite(paper, image.convert("RGBA")).convert("RGB")


@contextmanager
def _translated_errors() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Image.DecompressionBombError as error:
        raise DocumentError("too_large", f"the image has too many pixels ({error})") from error
    except UnidentifiedImageError as error:
        raise DocumentError("corrupt", "the image is damaged: its header is unreadable") from error
    except (OSError, SyntaxError, ValueError, EOFError, TypeError) as error:
        raise DocumentError("corrupt", f"the image is damaged ({error})") from error
