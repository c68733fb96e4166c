"""The parts of a laid-out page."""

from dataclasses import dataclass, field

from copydesk.readers.pdf.page import Box, Style


@dataclass
class Paragraph:
    text: str
    style: Style
    line_count: int = 1
    is_mixed: bool = False  # a label with its value, or words set far apart
    runs_on: bool = False  # its last line is full, so it may go on in the next column
    box: Box = Box(0, 0, 0, 0)  # noqa: RUF009 - a tuple
    is_aside: bool = False  # it stands outside the flow of the text, as a running header does


@dataclass
class Code:
    text: str


@dataclass
class Table:
    header: list[str]  # empty where the first row is plainly data
    rows: list[list[str]]
    marked_header: bool = False  # the header is bold, so it is no row carried over from before
    captions: list["Block"] = field(default_factory=list)


Block = Paragraph | Code | Table


@dataclass
class Placed:
    """A table, with the room that it takes among the phrases of its page."""

    table: Table
    left: float
    top: float
    right: float
    bottom: float
    order: int
