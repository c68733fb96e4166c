"""Compare two wikis' items with what they last shared, to find what one must give the other.

An item travels only if the receiver has it as it was last shared. No clock is consulted.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field

from copydesk.records.sync import MEMORIES, Item, Step


class Side:
    """One wiki's items, with memories under their ids on the server."""

    def __init__(
        self, items: Iterable[Item], hashes: Mapping[str, str], has_other: Callable[[str], bool]
    ) -> None:
        """`has_other` tells whether it has a page that is no memory."""
        self.items = {item.key: item for item in items}
        self.hashes = hashes
        self._has_other = has_other

    def has(self, page: str) -> bool:
        return page in self.hashes if page.startswith(MEMORIES) else self._has_other(page)

    def mark(self, key: str) -> str | None:
        return self.items[key].mark if key in self.items else None


@dataclass
class Plan:
    steps: list[Step] = field(default_factory=list)  # memories first
    conflicts: list[str] = field(default_factory=list)
    own: list[Item] = field(default_factory=list)
    without_page: list[Item] = field(default_factory=list)
    agreed: dict[str, str | None] = field(default_factory=dict)  # shared with no step needed


class Planner:
    def __init__(
        self,
        sender: Side,
        receiver: Side,
        shared: Mapping[str, str],
        *,
        forced: Collection[str],
        leave_out: str | None,
    ) -> None:
        """The sender's version of a `forced` memory wins. What `leave_out` wrote is not sent."""
        self._sender = sender
        self._receiver = receiver
        self._shared = shared
        self._forced = forced
        self._leave_out = leave_out
        self._plan = Plan()
        self._arriving: set[str] = set()
        items = sender.items | receiver.items
        self._items = sorted(items.values(), key=lambda item: item.kind != "memory")
        self._newly_annotated = {item.page for key, item in items.items() if key not in shared}
        self._plan.agreed = dict.fromkeys(shared.keys() - items.keys())

    def plan(self) -> Plan:
        for item in self._items:
            if (mark := self._sender.mark(item.key)) == self._receiver.mark(item.key):
                self._plan.agreed[item.key] = mark
            elif item.kind == "memory":
                self._compare_memory(item.page)
            elif mark:
                self._offer(item)
            else:
                self._withdraw(item)
        return self._plan

    def _compare_memory(self, page: str) -> None:
        sent, held = self._sender.items.get(page), self._receiver.items.get(page)
        if page not in self._forced:
            if not self._has_changed(self._sender, self._receiver, page):
                return
            if self._has_changed(self._receiver, self._sender, page):
                self._plan.conflicts.append(page)
                return
            if sent and self._is_own(sent):
                self._plan.own.append(sent)
                return
        seen = self._receiver.hashes.get(page)
        if sent:
            self._arriving.add(page)
            self._plan.steps.append(Step(action="update" if held else "add", item=sent, seen=seen))
        elif held:
            self._plan.steps.append(Step(action="remove", item=held, seen=seen))

    def _has_changed(self, side: Side, other: Side, page: str) -> bool:
        """A new note or link counts only against a deletion, which would take it along."""
        is_at_stake = side.has(page) and not other.has(page) and page in self._newly_annotated
        return is_at_stake or side.mark(page) != self._shared.get(page)

    def _offer(self, item: Item) -> None:
        """A note or a link that only the sender has."""
        lacking = [page for page in item.pages if not self._receiver.has(page)]
        if not lacking and item.key in self._shared:
            return  # the receiver has removed it
        if not self._arriving.issuperset(lacking):
            if not any(page.startswith(MEMORIES) for page in lacking):
                self._plan.agreed[item.key] = None
                self._plan.without_page.append(item)
            return
        self._plan.agreed[item.key] = None
        if self._is_own(item):
            self._plan.own.append(item)
        else:
            self._plan.steps.append(Step(action="add", item=item))

    def _withdraw(self, item: Item) -> None:
        """A note or a link that only the receiver has. One that went with its page stays."""
        lacking = [page for page in item.pages if not self._sender.has(page)]
        if item.key in self._shared and not lacking:
            self._plan.steps.append(Step(action="remove", item=item))
        elif not any(page.startswith(MEMORIES) for page in lacking):
            self._plan.agreed[item.key] = None

    def _is_own(self, item: Item) -> bool:
        return item.by is not None and item.by == self._leave_out
