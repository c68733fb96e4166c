"""Documents for the state machine. Each has a name of its own in all that it alone says."""

NAMES = ("Quillfeather", "Verdigrane", "Ombrelune", "Tessalyne")
CHARTER = """\
scope:
  include:
    - {id: ramps, description: Operating and repairing the ramps and pumps of a ferry.}
topics:
  wanted: [{name: North Ramp}, {name: Hydraulic hoses}]
"""
_PARTS = ("valve", "hinge", "winch", "flap")
_SHARED = "The crew locks out the North Ramp before any maintenance begins."


def document(name, days, edition):
    """`days` can disagree with another document's. Each `edition` changes some blocks.

    The last edition, 3, supersedes the document before it, and the first the last.
    """
    number = NAMES.index(name)
    part, command = _PARTS[number], name.lower()
    blocks = [
        f"# North Ramp {name} guide",
        f"Date: 2026-0{number + 1}-1{edition}",
        *[f"Supersedes: {(number - 1) % len(NAMES)}.md"] * (edition == 3),
        f"The North Ramp is the vehicle ramp whose {part} was built by {name} in the old yard.",
        "## Inspection",
        f"The hydraulic hoses of the North Ramp are inspected every {days} days."
        f" A spare {name} {part} hangs in the shed.",
        _SHARED,
        f"The {name} notes go on in [the next guide]({(number + 1) % len(NAMES)}.md#inspection).",
        f"## Resetting the {name} {part}",
        f"To reset the {name} {part} of the North Ramp:",
        f"1. Stop the {name} pump.\n2. Run this:",
        f"   ```sh\n   {command} reset --level {edition % 2}\n   ```",
        f"3. Watch the {name} gauge.",
    ]
    if edition != 1:
        table = f"| Part | Supplier |\n|---|---|\n| {name} {part} | {name} works |"
        blocks += ["## Parts", table + f"\n| {name} seal | {name} depot |" * (edition == 2)]
    if edition == 2:
        blocks += [f"Keep these {name} things dry:", f"- the {name} key\n- the {name} log book"]
    return "\n\n".join(blocks) + "\n"


_FIRST, _SECOND, _THIRD, _FOURTH = NAMES
# Each step is a rule of the state machine, with its arguments.
FOUND_BY_LONG_RUNS = [
    [
        ("take_in", _SECOND, 30, 3, "admit"),
        ("take_in", _THIRD, 90, 3, "admit"),
        ("rename_a_page", 1),
        ("purge", _SECOND),
        ("take_in", _FIRST, 90, 1, "admit"),
        ("retract", _THIRD),
        ("undo", 0),
        ("take_in", _THIRD, 90, 3, "archive"),
    ],
    [
        ("type_words", 38, "in a footnote"),
        ("take_in", _SECOND, 90, 0, "admit"),
        ("retract", _FIRST),
        ("undo", 2),
    ],
    [("type_words", 7, "in a footnote"), ("delete_or_merge", 1, "merge")],
    [
        ("delete_or_merge", 32, "delete"),
        ("type_words", 13, "in a line"),
        ("undo", 0),
        ("purge", _SECOND),
    ],
    [("type_words", 9, "in a heading"), ("purge", _SECOND), ("purge", _SECOND)],
    [("take_in", _FIRST, 90, 1, "admit"), ("delete_a_claim", 17), ("retract", _FIRST)],
    [("type_words", 1, "in a heading"), ("git", "stash -u"), ("retract", _FIRST)],
    [
        ("take_in", _FIRST, 90, 2, "archive"),
        ("retract", _FIRST),
        ("git", "stash -u"),
        ("undo", 1),
    ],
    [
        ("take_in", _FOURTH, 30, 1, "admit"),
        ("settle", 0, "incoming"),
        ("take_in", _FOURTH, 30, 2, "admit"),
        ("rename_a_page", 0),
        ("undo", 1),
    ],
    [
        ("begin", 90),
        ("delete_a_claim", 9),
        ("take_in", _FOURTH, 90, 2, "admit"),
        ("undo", 3),
        ("take_in", _SECOND, 30, 3, "admit"),
        ("settle", 47, "reworded"),
    ],
    [
        ("begin", 30),
        ("git", "stash -u"),
        ("type_words", 1, "under a heading"),
        ("type_words", 32, "under a heading"),
        ("take_in", _THIRD, 90, 3, "admit"),
        ("retract", _FIRST),
        ("rename_a_page", 7),
        ("rename_a_page", 4),
        ("retract", _FIRST),
        ("delete_a_claim", 45),
        ("rename_a_page", 17),
        ("delete_a_claim", 47),
        ("retract", _FOURTH),
        ("retract", _FIRST),
        ("retract", _FOURTH),
        ("rename_a_page", 35),
        ("delete_or_merge", 18, "merge"),
        ("commit",),
        ("retract", _FIRST),
        ("undo", 2),
        ("retract", _THIRD),
    ],
    [
        ("undo", 0),
        ("delete_or_merge", 9, "merge"),
        ("git", "look back"),
        ("delete_a_claim", 34),
        ("retract", _FIRST),
    ],
    [
        ("begin", 90),
        ("delete_a_claim", 50),
        ("delete_a_claim", 16),
        ("commit",),
        ("purge", _THIRD),
        ("git", "stash -u"),
    ],
    [
        ("commit",),
        ("type_words", 4, "under a heading"),
        ("git", "stash -u"),
        ("take_in", _FIRST, 30, 2, "admit"),
        ("delete_or_merge", 50, "merge"),
        ("git", "stash pop"),
    ],
    [
        ("purge", _FIRST),
        ("delete_or_merge", 20, "merge"),
        ("delete_or_merge", 15, "delete"),
        ("purge", _SECOND),
    ],
    [
        ("commit",),
        ("type_words", 4, "under a heading"),
        ("git", "stash -u"),
        ("take_in", _SECOND, 90, 3, "admit"),
        ("delete_or_merge", 50, "merge"),
        ("git", "stash pop"),
    ],
    [
        ("type_words", 41, "in a heading"),
        ("delete_or_merge", 0, "delete"),
        ("undo", 1),
        ("purge", _SECOND),
    ],
    [
        ("begin", 90),
        ("type_words", 5, "in a heading"),
        ("commit",),
        ("rename_a_page", 23),
        ("purge", _THIRD),
        ("git", "revert"),
    ],
]
