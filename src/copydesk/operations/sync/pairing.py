"""Tell which of this wiki's memories is which of the server's.

Mostly they have the same id. But an id is made from a title, so two people can give unrelated
memories the same one, and a file can be renamed.
"""

import itertools
from collections.abc import Collection, Mapping

from copydesk.records.sync import Item
from copydesk.wiki.edits.whole_memory import identity_of


def pair_up(
    local: Mapping[str, Item], remote: Mapping[str, Item], earlier: Mapping[str, str]
) -> dict[str, str]:
    """The local id for each of the server's, including the ids that a side has yet to use.

    `earlier` is the like from the last time.
    """
    pairs: dict[str, str] = {}
    paired: set[str] = set()

    def pair(theirs: str, ours: str) -> None:
        if theirs not in pairs and ours not in paired:
            pairs[theirs] = ours
            paired.add(ours)

    for theirs, ours in earlier.items():
        if theirs in remote and ours in local:
            pair(theirs, ours)
    alike: dict[tuple[str, ...], list[str]] = {}
    for ours, memory in local.items():
        alike.setdefault(identity_of(memory), []).append(ours)
    for theirs, memory in remote.items():
        for ours in sorted(alike.get(identity_of(memory), []), key=theirs.__ne__):
            pair(theirs, ours)
    for theirs, ours in earlier.items():
        if theirs in remote or ours in local:
            pair(theirs, ours)
    for theirs in sorted(remote.keys() - pairs.keys()):
        pair(theirs, _free(theirs, local, paired))
    for ours in sorted(local.keys() - paired):
        pair(_free(ours, remote, pairs), ours)
    return pairs


def _free(wanted: str, existing: Collection[str], promised: Collection[str]) -> str:
    choices = itertools.chain([wanted], (f"{wanted}-{number}" for number in itertools.count(2)))
    return next(name for name in choices if name not in existing and name not in promised)


def renamed(item: Item, names: Mapping[str, str]) -> Item:
    page = names.get(item.page, item.page)
    return item.model_copy(update={"page": page, "to": item.to and names.get(item.to, item.to)})
