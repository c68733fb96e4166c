"""Find the symptom, cause, workaround and fix that a ticket labels or plainly words as such."""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import replace
from itertools import groupby, zip_longest

from copydesk.drafting.blocks import Block, bound
from copydesk.drafting.excerpts import addresses_a_model
from copydesk.drafting.markup import plain
from copydesk.drafting.pieces import Piece, length, read_pieces
from copydesk.drafting.ticket_cues import Cue, cue_in
from copydesk.prose.escaping import fenced
from copydesk.prose.sentences import sentences
from copydesk.records.document import Document, Segment

SECTIONS = ("Symptom", "Cause", "Workaround", "Fix")

_LABELS = {
    "Symptom": r"symptoms?|(?:actual|observed|current)(?: (?:results?|behaviou?r|output))?"
    r"|(?:problem|issue|bug)(?: description)?|error message",
    "Cause": r"(?:root )?cause(?: analysis)?|rca",
    "Workaround": r"(?:temporary |possible )?work[- ]?arounds?|mitigation",
    "Fix": r"fix|solution",
    "Account": r"description|summary|details|results?",
    "Other": r"expected(?: \w+)?|steps?(?: \w+){0,3}|(?:to )?repro\w*(?: \w+)?|test\w*(?: \w+)?"
    r"|notes?|environment|logs?|(?:sample|example)(?: code)?|additional \w+",
}
_LABEL = re.compile(
    rf"^(?:#+ )?[*_]*({'|'.join(_LABELS.values())})[*_]*(?: ?:[*_]*[ \t]*|[ \t]*$)", re.IGNORECASE
)
_FAILED = re.compile(r"work[- ]?around (?:does|did)(?: not|n['’]t) work", re.IGNORECASE)
_OFFER = re.compile(r"\bPR\b|[Pp]ull request")
_REVIEW = re.compile(  # a comment that offers or checks the fix, where "it works" means the fix
    r"(?m)^\W*(?:PR\b|(?:\w+ )?pull request|(?:re-?)?verified|tested|functional test)",
    re.IGNORECASE,
)
_LEANS_BACK = re.compile(r"\W*(?:\w+ ){0,2}?(?:it|that|they|them|so)\b", re.IGNORECASE)
_FOR_THE_MOMENT = re.compile(r"\?$|\bI\b|\b(?:will|moment|sprint)\b|['’]ll\b")  # a plan or an aside
_POINTS_ON = re.compile(r":$|\b(?:the following|below|(?:try|like) this)\b", re.IGNORECASE)
_CHANGE = re.compile(
    r"https?://[^\s()<>\[\]]*?/(?:(?:pull|pull-requests|merge_requests)/(?P<request>\d+)"
    r"|commits?/(?P<commit>[0-9a-f]{7,40}))\b"
)
CHANGE_LABEL = re.compile(r"Pull request \d+|Commit [0-9a-f]{7}")
_ELSEWHERE = re.compile(r"\b(?:above|attach\w*|screenshots?|title|those)\b", re.IGNORECASE)
_BLAME = re.compile(
    r"caus(?:ed|ing)|regress|introduced|broke|since|related|similar|see also", re.IGNORECASE
)
_CLOSES = re.compile(r"(?i)\b(?:closes|fixes|resolves) (?:#|[A-Z]+-)\d")  # a commit's own words
_WITHDRAWN = re.compile(r"(?i)(?:please )?(?:ignore|disregard) (?:\w+ ){1,2}(?:commit|PR|pull)\b")
_TERSE = 7  # words; a shorter sentence needs the one before it
_LONGEST_SECTION, _CODE_LINES, _MOST_CHANGES = 120, 20, 4
_LONGEST_WORKAROUND = 80  # lines


def stated_sections(
    told: Sequence[tuple[Segment, Sequence[Piece]]], trusted: Set[Cue]
) -> dict[str, tuple[Cue, Block]]:
    """By section: the surest statement of it, and of equally sure ones the first."""
    found: list[tuple[Cue, str, Block]] = []
    for segment, pieces in told:
        for headings, members in groupby(pieces, key=lambda piece: piece.headings[-1:]):
            section, _, number = "".join(headings).partition(" ")
            if section in SECTIONS and number.isdigit():
                take = _whole if section == "Workaround" else _opening
                if block := take([*members]):
                    found.append((Cue.LABEL, section, block))
        if _FAILED.search(segment.text):
            found = [f for f in found if f[0] == Cue.LABEL or f[1] != "Workaround"]
        taken = trusted
        if _REVIEW.search(segment.text) or _CHANGE.search(segment.text):
            taken = taken & {Cue.NAME}
        if segment.locator == "description":  # its "you need to …" is a step towards the fault
            taken = taken - {Cue.ADVICE, Cue.CHANGE, Cue.RESULT}
        found += (cued for cued in _cued(pieces) if cued[0] in taken)
    found.sort(key=lambda offer: offer[0])
    return {name: (cue, block) for cue, name, block in reversed(found) if _says_enough(block)}


def pieces_of(segment: Segment) -> list[Piece]:
    """A description or comment, with each label as a heading such as "Symptom 3" or "Other 7"."""
    marked = Segment(locator=segment.locator, text=_labels_as_headings(segment.text))
    return read_pieces(Document(title="", segments=[marked]))


def linked_changes(segments: Sequence[Segment]) -> dict[str, tuple[str, str]]:
    """The address and locator of each pull request, or else of each commit, by its name."""
    links: dict[str, tuple[str, str]] = {}
    for segment, following in zip_longest(segments, segments[1:]):
        if following and _WITHDRAWN.match(following.text.partition("\n\n")[2]):
            continue
        for change in _CHANGE.finditer(segment.text):
            before = segment.text[max(0, change.start() - 80) : change.start()]
            is_offered = segment.locator.startswith("comment") or _OFFER.search(before)
            after = segment.text[change.end() : change.end() + 40].partition("\n")[0]
            line = segment.text[: change.start()].rpartition("\n")[2]
            is_blamed = _BLAME.search(line[-80:] + after) and not _CLOSES.search(line)
            if is_offered and not is_blamed:
                number, commit = change["request"], change["commit"]
                label = f"Pull request {number}" if number else f"Commit {commit[:7]}"
                links.setdefault(label, (change[0], segment.locator))
    requests = [label for label in links if label.startswith("Pull")]
    return {label: links[label] for label in (requests or [*links])[-_MOST_CHANGES:]}


def _says_enough(block: Block) -> bool:
    """Not "See the attachment", nor "Fails with the error above"."""
    fewest = 15 if _ELSEWHERE.search(block.text) else 3
    is_sound = bool(block.quotes) and not addresses_a_model(block.text)
    return is_sound and (block.is_procedure or length(block.text) >= fewest)


def _labels_as_headings(text: str) -> str:
    """ "Root cause: …" and the like become numbered headings of the record's sections."""
    lines, in_code = [], False
    for number, line in enumerate(text.split("\n")):
        in_code ^= line.lstrip().startswith("```")
        if not in_code and (label := _LABEL.match(line)):
            section = _section_of(label[1], _LABELS)
            line = f"\n## {section} {number}\n\n{line[label.end() :]}"
        lines.append(line)
    return "\n".join(lines)


def _section_of(label: str, labels: Mapping[str, str]) -> str:
    return next(name for name, words in labels.items() if re.fullmatch(words, label, re.IGNORECASE))


def _opening(pieces: Sequence[Piece]) -> Block | None:
    """The first block of the pieces, with long code cut short."""
    kept: list[Piece] = []
    for piece in bound(pieces)[0].pieces:
        if kept and sum(length(member.text) for member in (*kept, piece)) > _LONGEST_SECTION:
            break
        kept.append(shortened(piece))
        if piece.kind == "code":
            break
    block = Block(tuple(kept))
    return block if block.markdown and not block.markdown.endswith(":") else None


def _whole(pieces: Sequence[Piece]) -> Block | None:
    """All of the pieces or nothing, since half of a workaround does not work."""
    block = Block(tuple(pieces))
    fits = block.markdown.count("\n") < _LONGEST_WORKAROUND
    return block if fits and block.markdown and not block.markdown.endswith(":") else None


def shortened(piece: Piece) -> Piece:
    """The first lines of a long log or program. The ticket's full text has the rest."""
    fence, *lines = piece.markdown.split("\n")
    if piece.kind != "code" or len(lines) <= _CODE_LINES + 5:
        return piece
    code = "\n".join(lines[:_CODE_LINES])
    note = f"The ticket has {len(lines) - 1 - _CODE_LINES} more lines of this."
    source = "\n".join(piece.source.split("\n")[: _CODE_LINES + 1])
    return replace(piece, source=source, markdown=f"{fenced(code, fence.lstrip('`'))}\n\n{note}")


def _cued(pieces: Sequence[Piece]) -> Iterator[tuple[Cue, str, Block]]:
    """Each sentence that has a cue, with the one that it leans on and the code that it leads to."""
    for place, piece in enumerate(pieces):
        said = sentences(piece.source) if piece.kind == "paragraph" else []
        for at, sentence in enumerate(said):
            if not (cued := cue_in(plain(sentence))):
                continue
            section, cue = cued
            is_terse = Cue.NAME < cue < Cue.RESULT and length(sentence) < _TERSE
            start = at - bool(at and (is_terse or _LEANS_BACK.match(sentence)))
            following = "".join(said[at + 1 : at + 2])
            goes_on = cue == Cue.NAME and not _FOR_THE_MOMENT.search(following)
            end = at + 1 + (bool(following) and (goes_on or following.endswith(":")))
            taken = " ".join(said[start:end])
            opening = replace(piece, source=taken, markdown=taken, text=plain(taken))
            rest = pieces[place + 1 :] if end == len(said) else ()
            if rest and rest[0].kind != "code" and not _POINTS_ON.search(taken):
                rest = ()
            first = bound([opening, *rest])[0].pieces
            if found := _whole(first) if section == "Workaround" else _opening(first):
                yield cue, section, found
