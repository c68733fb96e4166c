"""A chart as its titles and a table of the values that it draws."""

from copydesk.readers.office.blocks import Block, Paragraph, Table, labelled
from copydesk.readers.office.inline import cell_markdown
from copydesk.readers.office.number_formats import displayed
from copydesk.readers.office.package import Element, integer, local


def chart_blocks(root: Element, with_values: bool = True) -> list[Block]:
    title = _text(root.find("{*}chart/{*}title"))
    axes = [_text(each) for each in root.iterfind("{*}chart/{*}plotArea/*/{*}title")]
    blocks = labelled("Chart", title) + labelled("Axes", "; ".join(filter(None, axes)))
    flag = root.find("{*}date1904")
    from_1904 = flag is not None and flag.get("val") not in ("0", "false")
    series = list(root.iter("{*}ser", "{*}series"))
    if with_values and (tables := _tables(root, series, from_1904)):
        return blocks + tables
    names = ", ".join(filter(None, (_text(each.find("{*}tx")) for each in series)))
    return [*blocks, Paragraph(names and f"Chart series: {names}")]


def _tables(root: Element, series: list[Element], from_1904: bool) -> list[Block]:
    """A table for each set of series that share their categories."""
    groups: dict[tuple[tuple[int, str], ...], list[tuple[str, dict[int, str]]]] = {}
    for each in series:
        labels, values = (_points(source, from_1904) for source in _sources(root, each))
        if values:
            name = _text(each.find("{*}tx")) or "Value"
            columns = groups.setdefault(tuple(labels.items()), [])
            columns.append((name, values))
            if sizes := _points(each.find("{*}bubbleSize"), from_1904):
                columns.append(("Size", sizes))
    tables: list[Block] = []
    for categories, columns in groups.items():
        columns = [("Category", dict(categories)), *columns] if categories else columns
        places = sorted({place for _, values in columns for place in values})
        rows = [[values.get(place, "") for _, values in columns] for place in places]
        tables.append(Table([[name for name, _ in columns], *rows]))
    return tables


def _sources(root: Element, series: Element) -> tuple[Element | None, Element | None]:
    """The elements that hold a series' categories and its values."""
    parts = {local(child): child for child in series}
    if "dataId" not in parts:
        return parts.get("cat", parts.get("xVal")), parts.get("val", parts.get("yVal"))
    # The newer kinds of chart, such as waterfalls, keep their data apart.
    wanted = parts["dataId"].get("val")
    data = next((each for each in root.iter("{*}data") if each.get("id") == wanted), series)
    return data.find("{*}strDim"), data.find("{*}numDim")


def _points(source: Element | None, from_1904: bool) -> dict[int, str]:
    points: dict[int, str] = {}
    if source is None:
        return points
    code = source.findtext(".//{*}formatCode") or "General"
    for point in source.iter("{*}pt"):
        text = "".join(point.itertext()).strip()
        if local(point.getparent()) in ("numCache", "numLit"):
            text = displayed(text, point.get("formatCode", code), from_1904)
        place = integer(point.get("idx"))
        # Categories in several levels list the innermost first.
        points[place] = f"{cell_markdown(text)} {points.get(place, '')}".strip()
    return points


def _text(element: Element | None) -> str:
    if element is None:
        return ""
    lines = ["".join(run.text or "" for run in p.iter("{*}t")) for p in element.iter("{*}p")]
    lines = lines if any(lines) else [value.text or "" for value in element.iter("{*}v")]
    return cell_markdown(" ".join(" ".join(lines).split()))
