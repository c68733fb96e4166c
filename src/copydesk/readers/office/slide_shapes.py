"""The shapes of one PPTX slide: those that show, in the order in which a person reads them."""

from copydesk.readers.office.blocks import Block, Heading, one_line
from copydesk.readers.office.drawing import A, Shapes
from copydesk.readers.office.package import Element, Part, chosen, integer, local
from copydesk.readers.office.reading_order import Box, Placed, in_reading_order
from copydesk.readers.unseen import WHITE, blends_in

_TITLES = ("title", "ctrTitle")
_FURNITURE = ("sldNum", "dt", "sldImg")
_REPEATED = ("ftr", "hdr")
_SHAPES = ("sp", "pic", "grpSp", "graphicFrame", "AlternateContent", "cxnSp", "contentPart")

_Layers = list[tuple[Element, Box | None]]  # shapes in the order of drawing


class SlideShapes(Shapes):
    """Placeholders take their role, place and bullets from the layout."""

    def __init__(self, part: Part, footers: set[str], area: Box | None = None) -> None:
        super().__init__(part)
        self._footers = footers  # those given already
        self._area = area

    def page(self, root: Element) -> list[Block]:
        trees = root.iterfind("{*}cSld/{*}spTree")
        return [block for tree in trees for block in self._arranged(tree, is_group=False)]

    def backdrop(self, root: Element) -> list[Block]:
        """The text that the slide's layout and master show on it, unless it was given already."""
        found: list[Block] = []
        part, shown_on = self.part, root
        for kind in ("slideLayout", "slideMaster"):
            if shown_on.get("showMasterSp") in ("0", "false") or not (model := part.first(kind)):
                break
            part, shown_on = model, model.root
            for shape in shown_on.iterfind("{*}cSld/{*}spTree/{*}sp[{*}txBody]"):
                box = None if _placeholder(shape) is not None else _own_box(shape)
                if box and not self._is_unseen(box, []) and not self.is_hidden(shape):
                    blocks = Shapes(part).text(shape.find("{*}txBody"))
                    text = one_line(blocks)
                    if _is_wording(shape) and text not in self._footers:
                        found += blocks
                    self._footers.add(text)
        return found

    def blocks(self, element: Element) -> list[Block]:
        if local(element) == "grpSp" and not self.is_hidden(element):
            return self._arranged(element, is_group=True)
        holder = _placeholder(element) if local(element) == "sp" else None
        if holder is None or self.is_hidden(element) or (body := element.find("{*}txBody")) is None:
            return super().blocks(element)
        role = holder.get("type", "obj")
        if role in _FURNITURE:
            return []
        if role in ("obj", "body", "subTitle"):
            return self.text(body, self._list_styles(holder))
        blocks = self.text(body)
        text = one_line(blocks)
        if role in _REPEATED:
            blocks = [] if text in self._footers else blocks
            self._footers.add(text)
        return [Heading(text, 3)] if role in _TITLES and text else blocks

    def _arranged(self, tree: Element, is_group: bool) -> list[Block]:
        """The title, the shapes by their places, and then those that have none."""
        shapes = [(shape, self._box(shape)) for shape in tree if local(shape) in _SHAPES]
        # On a page of notes there is no area; and an animation may bring a shape into view.
        is_still = not is_group and self._area is not None and not _is_animated(tree)
        titles: list[Block] = []
        placed: list[Placed[list[Block]]] = []
        others: list[Block] = []
        for at, (shape, box) in enumerate(shapes):
            if box and is_still:
                self._take_white_on_white(shape, box, shapes[:at])
            if not (text := one_line(blocks := self.blocks(shape))):
                continue
            if box and is_still and self._is_unseen(box, shapes[at + 1 :]):
                self.part.package.unseen.append(f" {text} ")
            elif isinstance(blocks[0], Heading):
                titles += blocks
            elif box:
                placed.append(Placed(box, blocks))
            else:
                others += blocks
        return [*titles, *(b for blocks in in_reading_order(placed) for b in blocks), *others]

    def _is_unseen(self, box: Box, over: _Layers) -> bool:
        """Whether it is off the slide, or painted over."""
        if self._area and not box.overlaps(self._area):
            return True
        return any(place and place.covers(box) and _is_opaque(other) for other, place in over)

    def _take_white_on_white(self, shape: Element, box: Box, under: _Layers) -> None:
        texts = _white_texts(shape)
        if not texts or any(place is None or place.overlaps(box) for _, place in under):
            return
        for text in texts if self._is_blank(shape.getroottree().getroot()) else ():
            self.part.package.unseen.append(f" {text.text or ''} ")
            text.text = " "

    def _is_blank(self, slide: Element) -> bool:
        """Whether the slide's background is plain white, with nothing drawn on it."""
        layout = self.part.first("slideLayout")
        master = layout and layout.first("slideMaster")
        theme = master and master.first("theme")
        if not (layout and master and theme):
            return False
        drawn = (each for part in (layout, master) for each in part.root.iter("{*}sp", "{*}pic"))
        if any(_placeholder(each) is None for each in drawn):
            return False
        grounds = [g for root in (slide, layout.root, master.root) for g in root.iter("{*}bg")]
        is_usual = all(g.xpath("*[@idx='1001']/*[@val='bg1'][not(*)]") for g in grounds)
        light = theme.root.xpath("string(//*[local-name()='lt1']/*/@*[string-length()=6][last()])")
        is_light = master.root.find("{*}clrMap[@bg1='lt1']") is not None and light == WHITE
        return is_usual and is_light and slide.find(".//{*}overrideClrMapping") is None

    def _box(self, shape: Element) -> Box | None:
        if local(shape) == "AlternateContent":
            return next(filter(None, map(self._box, chosen(shape))), None)
        if box := _own_box(shape):
            return box
        holder = _placeholder(shape)
        layout = self.part.first("slideLayout")
        if holder is None or layout is None:
            return None
        models = self._models(holder)
        if master := layout.first("slideMaster"):
            role = {"obj": "body", "ctrTitle": "title"}.get(kind := holder.get("type", "obj"), kind)
            models += master.root.xpath("//*[*/*/*[local-name()='ph'][@type=$role]]", role=role)
        return next(filter(None, map(_own_box, models)), None)

    def _models(self, holder: Element) -> list[Element]:
        """The layout's shapes that a placeholder takes after."""
        layout = self.part.first("slideLayout")
        return [
            shape
            for shape in (layout.root.iter("{*}sp") if layout else ())
            if (other := _placeholder(shape)) is not None and other.get("idx") == holder.get("idx")
        ]

    def _list_styles(self, holder: Element) -> list[Element]:
        layout = self.part.first("slideLayout")
        styles = [s for m in self._models(holder) for s in m.iterfind("{*}txBody/{*}lstStyle")]
        if layout and holder.get("type") != "subTitle" and (master := layout.first("slideMaster")):
            styles += master.root.iterfind("{*}txStyles/{*}bodyStyle")
        return styles


def _placeholder(shape: Element) -> Element | None:
    return shape.find("*/{*}nvPr/{*}ph")


def _own_box(shape: Element) -> Box | None:
    frames = shape.xpath("(. | *[local-name()='spPr' or local-name()='grpSpPr'])/*[*[@cx]]")
    frame = next((each for each in frames if local(each) == "xfrm"), None)
    corner = None if frame is None else frame.find(f"{A}off")
    if frame is None or corner is None or (size := frame.find(f"{A}ext")) is None:
        return None
    left, top = integer(corner.get("x")), integer(corner.get("y"))
    return Box(left, top, left + integer(size.get("cx")), top + integer(size.get("cy")))


def _is_opaque(shape: Element) -> bool:
    fill = shape.find(f"{{*}}spPr/{A}solidFill")
    is_square = shape.find(f"{{*}}spPr/{A}prstGeom[@prst='rect']") is not None
    is_aside = shape.xpath("*/*[@hidden='1' or @rot]")
    return fill is not None and fill.find(f"*/{A}alpha") is None and is_square and not is_aside


def _is_wording(shape: Element) -> bool:
    """Not a slide's number or today's date, which a layout holds only as a field."""
    return shape.find(f".//{A}fld") is None and any(map(str.isalpha, "".join(shape.itertext())))


def _is_animated(tree: Element) -> bool:
    return tree.getroottree().find(".//{*}spTgt") is not None


def _white_texts(shape: Element) -> list[Element]:
    """Those of a shape that has no fill."""
    own = shape.find("{*}spPr")
    if own is None or own.find(f"{A}noFill") is None or shape.find(f".//{A}highlight") is not None:
        return []
    return [
        text
        for run in shape.iter(f"{A}r")
        for colour in run.iterfind(f"{A}rPr/{A}solidFill/*")
        if not len(colour) and (colour.get("val") == "bg1" or blends_in(colour.get("val"), WHITE))
        for text in run.iterfind(f"{A}t")
    ]
