"""Sort a run's tickets into subjects: their components, and the names that recur in titles."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from copydesk.drafting.drafter import Draft
from copydesk.drafting.names import fold
from copydesk.drafting.ticket_words import FOCUS, Usage, is_in_code, root
from copydesk.drafting.vocabulary import IN_ANY_TICKET
from copydesk.prose.words import words

_FEW, _MANY = 10, 40  # tickets in a run, from which a new page needs two rows and three
_LARGE = 10  # tickets, with which even a catch-all is a part of the product
_NAMED = 1 / 3  # of the tickets name their component, in a run whose words can be trusted
_FOCUS_OF_WORD = 1 / 2  # of the tickets that use a plain word are about it, if it is a subject
_COVERED, _WIDER = 2 / 3, 3  # a name is a synonym with such a share in a subject no wider than this
_MOST_NAMES = 2  # of one ticket
_EVERYDAY = frozenset(map(root, IN_ANY_TICKET))


@dataclass(frozen=True)
class Tie:
    """What ties a ticket to a subject."""

    share: float  # of a new page
    is_sure: bool = True  # unlike a component that it is only filed under


class Subjects:
    def __init__(self, tickets: Mapping[str, Draft], listed: Container[str] = ()) -> None:
        """`listed` are the tickets that a page has already."""
        self._tickets, self._usage = tickets, Usage(tickets)
        self._is_many = len(tickets) >= _MANY
        self._fewest = 1 + (len(tickets) >= _FEW) + self._is_many
        self.with_row = _with_row(tickets, listed)
        self._faults = {s for s, d in tickets.items() if d.row and d.row.is_fault}
        self._filed: dict[str, set[str]] = defaultdict(set)
        for source in sorted(tickets):
            for name in tickets[source].components:
                self._filed[name].add(source)
        projects = {name for draft in tickets.values() for name in draft.categories}
        self._products = {root(word) for name in projects for word in words(name)[:1]}
        # Only where tickets tend to name their components can their words overrule the filing.
        named = sum(len(filed & self._naming(name)) for name, filed in self._filed.items())
        filings = sum(map(len, self._filed.values()))
        self._words_tell = len(tickets) >= _FEW and named >= _NAMED * filings

    def ties(self) -> dict[str, dict[str, Tie]]:
        """For each ticket, its subjects by name."""
        ties: dict[str, dict[str, Tie]] = {source: {} for source in self._tickets}
        covers = []
        for name, filed in self._filed.items():
            about = self._about_component(name)
            covers.append(about | filed)
            for source, tie in self._to_component(name, about).items():
                ties[source][name] = tie
        taken = Counter[str]()
        for name, sources in reversed(self._names(covers).items()):
            for source in sources:
                if taken[source] < _MOST_NAMES:
                    ties[source].setdefault(name, Tie(1 / max(self._fewest, 2)))
                    taken[source] += 1
        for source, draft in self._tickets.items():
            if any(draft.topics.values()):  # a page made of such rows would only repeat theirs
                ties[source] = {name: replace(tie, share=0) for name, tie in ties[source].items()}
            ties[source] |= {name: Tie(1 if full else 1 / 2) for name, full in draft.topics.items()}
        return ties

    def _to_component(self, name: str, about: set[str]) -> dict[str, Tie]:
        """Where most of its tickets show what it is, the others are taken on trust."""
        filed, full = self._filed[name], Tie(1 / self._fewest)
        if not self._words_tell:
            return dict.fromkeys(filed | about, full)
        # Among many tickets, one with several components goes only on those that it names.
        alone = {source for source in filed if len(self._tickets[source].components) == 1}
        taken = alone | (filed & self._naming(name)) if self._is_many else filed
        if 2 * len(about) > len(about | filed):
            # Tickets that get no row still show that the subject matters.
            tie = Tie(max(full.share, 1 / 2)) if len(about) > self._fewest else full
            return dict.fromkeys(taken | about, tie)
        # It may be a catch-all. It then needs more rows, and takes no request that never names it.
        if self._is_many and len(about & self.with_row) >= self._fewest - 1:
            taken &= self._faults | self._naming(name)
        share = full.share / 2 if self._is_many and len(filed) < _LARGE else full.share
        return dict.fromkeys(taken, Tie(share, is_sure=False)) | dict.fromkeys(about, full)

    def _about_component(self, name: str) -> set[str]:
        """The tickets of its projects whose words show that they are about it."""
        usage, key, filed = self._usage, root(name), self._filed[name]
        near, titled = self._in_projects_of(filed), usage.titled.get(key, {})
        is_label = not filed.isdisjoint(usage.labelled.get(key, ()))
        if is_label or is_in_code(name) or key in _EVERYDAY or not self._words_tell:
            # "Windows: …" is not about the windows of other titles.
            forms = {name, *(titled[source] for source in filed & titled.keys())}
            about = near & {s for s, word in titled.items() if {word, word.lower()} & forms}
            reach = filed
        else:
            dwelling = near & usage.dwelling_on(key)
            about = (near & titled.keys()) | dwelling
            about |= filed & usage.naming(key) if dwelling else set()
            reach = filed | (near & self._naming(name))
        own = filed | about
        keywords = {keyword for source in reach - about for keyword in usage.in_title[source]}
        for keyword in keywords.difference(map(root, words(name))):
            if usage.is_typical(keyword, own, near) and usage.spelling(keyword):
                about |= usage.titled[keyword].keys() & reach
        return about

    def _naming(self, component: str) -> set[str]:
        """The tickets that have its name or a telling word of it."""
        keys = {root(component), *({*map(root, words(component))} - _EVERYDAY)} - self._products
        return {source for key in keys for source in self._usage.naming(key)}

    def _in_projects_of(self, sources: Iterable[str]) -> set[str]:
        projects = {project for source in sources for project in self._tickets[source].categories}
        return {s for s, draft in self._tickets.items() if projects.issuperset(draft.categories)}

    def _names(self, components: Sequence[set[str]]) -> dict[str, set[str]]:
        """The subjects that are no component, the widest first."""
        known = self._products | {root(name) for name in self._filed}
        found = {key: self._about_name(key) for key in self._usage.titled if key not in known}
        covers, names = [sources & self.with_row for sources in components], {}
        for key in sorted(found, key=lambda key: (-len(found[key]), -len(key), key)):
            rows = found[key]
            alike = (cover for cover in covers if len(cover) <= _WIDER * len(rows))
            if rows and all(len(rows & cover) < _COVERED * len(rows) for cover in alike):
                names[self._usage.spelling(key)] = rows
                covers.append(rows)
        return names

    def _about_name(self, key: str) -> set[str]:
        """Its rows, if it names a subject. A plain word may have several senses, and needs more."""
        usage = self._usage
        titled = usage.titled[key]
        name = usage.spelling(key) if len(titled) > 1 else ""
        if not name or fold(name.lower()) in IN_ANY_TICKET:
            return set()
        fewest = max(self._fewest, 2, len(self._tickets) ** 0.5 / 5)
        if is_in_code(name):
            about, focus = titled.keys() | usage.dwelling_on(key), 0.0
        elif " " in name or usage.is_tag(key):
            about, focus = titled.keys() | usage.dwelling_on(key), FOCUS
        else:
            about, focus, fewest = {*titled}, _FOCUS_OF_WORD, 2 * fewest
        rows = about & self.with_row
        is_focused = len(about) >= focus * len(usage.naming(key))
        return rows if is_focused and len(rows) >= fewest else set()


def _with_row(tickets: Mapping[str, Draft], listed: Container[str]) -> set[str]:
    """In a tracker where most fixes are on record, a bare "Fixed" is often untrue."""
    rows = {s: draft.row for s, draft in tickets.items() if draft.row and not draft.row.is_minor}
    bare = {source for source, row in rows.items() if row.is_bare and source not in listed}
    fixes = sum(any(claim.section == "Fix" for claim in tickets[s].record) for s in rows)
    return rows.keys() - bare if fixes >= max(_FEW, 2 * len(bare)) else {*rows}
