import re
from urllib.parse import unquote

import pytest
import yaml
from markdown_it import MarkdownIt
from support.blocks import RAMP, admit, propose, said, shown, source_id
from support.newsroom import block

from copydesk import UsageError
from copydesk.ledger.ledger import Ledger
from copydesk.records.document import Document, Segment
from copydesk.records.edit import Claim
from copydesk.wiki.pages.source_page import render_source

LEAD = "The North Ramp is the *hydraulic* vehicle ramp at the north berth. It is painted green."
STEPS = """\
Bleed it like this:

1. Stop the pump.
2. Open the valve:

   ```sh
   rampctl bleed --valve '*' --slow
   ```"""
HOSES = "The hoses of the North Ramp are inspected every 90 days. Spare hoses hang in the shed."
PARTS = "| Part | Supplier |\n|---|---|\n| Hose | Brightwater |\n| Seal | Quillfeather |"
MANUAL = f"""\
# Ramp manual

Date: 2026-01-12

{LEAD}

## Bleeding: the short way

{STEPS}

## Hoses

{HOSES}

{PARTS}
"""
HEAD = "| Ticket | Status |\n|---|---|\n"
SOURCE = "sources/ramp-manual"


def admit_manual(room, old="", new="", **comparing):
    blocks = [
        said(LEAD.replace(old, new), "lead", title="North Ramp", aliases=["NR"]),
        said(HOSES.replace(old, new), subsection="Hoses"),
        said(PARTS.replace(old, new), subsection="Hoses"),
        said(STEPS.replace(old, new), subsection="Bleeding: the short way"),
    ]
    return admit(room, "manual.md", MANUAL.replace(old, new), *blocks, **comparing)


def admit_ticket(room, key, **place):
    text = f"The ramp stalls, says {key}."
    row = said(f"{HEAD}| {key} | Open |", "row", quote=text, section="Known issues", **place)
    return admit(room, f"{key}.md", f"# {key}\n\n{text}\n", row)


def meta(page):
    return yaml.safe_load(page.split("---\n")[1])


@pytest.fixture
def wiki(room):
    admit_manual(room)
    return room


def test_a_page_has_its_lead_then_its_passages_in_the_order_of_their_source(wiki):
    page = wiki.pages()[RAMP]
    assert shown(page) == (
        f"# North Ramp\n\n{LEAD}\n\n## Ramp manual\n\n"
        "From [Ramp manual](../sources/ramp-manual.md), 2026-01-12.\n\n"
        f"### Bleeding: the short way\n\n{STEPS}\n\n### Hoses\n\n{HOSES}\n\n{PARTS}"
    )
    description = "The North Ramp is the hydraulic vehicle ramp at the north berth."
    assert (meta(page)["description"], meta(page)["aliases"]) == (description, ["NR"])
    assert [finding.rule for finding in wiki.project.lint() if finding.rule != "stale"] == []


def test_a_citation_spoils_no_code_and_lands_on_its_passage(wiki):
    pages = wiki.pages()
    (fence,) = (token for token in MarkdownIt().parse(pages[RAMP]) if token.type == "fence")
    assert fence.content == "rampctl bleed --valve '*' --slow\n"
    anchors = [unquote(found) for found in re.findall(r"\[§\]\([^#]*#([^)]*)\)", pages[RAMP])]
    assert anchors == ["ramp manual", "bleeding the short way", "hoses", "hoses"]
    assert all(f'<a id="{anchor}"></a>' in pages[SOURCE] for anchor in anchors)


def test_a_sources_page_only_points_at_its_own_words(wiki):
    assert wiki.pages()[SOURCE].count("inspected every 90 days") == 1
    (found,) = wiki.project.ground("The hoses of the North Ramp are inspected every 90 days.")
    assert (found.page, found.locator) == (SOURCE, "§ Hoses")
    wiki.edit(SOURCE, "every 90 days", "every 9 days")
    assert [finding.rule for finding in wiki.errors()] == ["quote-missing"]


def test_a_retraction_leaves_nothing(wiki):
    admit_ticket(wiki, "OPS-1")
    for name in ("manual.md", "OPS-1.md"):
        assert wiki.project.retract(wiki.inbox / name).conflicts == []
        assert "hydraulic" not in wiki.text()
        assert "Ramp manual" not in wiki.text()
    assert wiki.pages() == {}


@pytest.mark.parametrize(("old", "new"), [("--slow", "--fast"), ("'*' --slow", "'?' --slow")])
def test_a_changed_procedure_is_replaced_whole_in_its_place(wiki, old, new):
    before = shown(wiki.pages()[RAMP])
    admit_manual(wiki, old, new)
    assert shown(wiki.pages()[RAMP]) == before.replace(old, new)


def test_a_passage_follows_its_renamed_heading(wiki):
    blocks = [said(HOSES, subsection="Hoses in winter"), said(PARTS, subsection="Hoses in winter")]
    admit(wiki, "manual.md", MANUAL.replace("## Hoses", "## Hoses in winter"), *blocks)
    assert shown(wiki.pages()[RAMP]).endswith(f"```\n\n### Hoses in winter\n\n{HOSES}\n\n{PARTS}")
    assert "### Hoses\n" not in wiki.pages()[RAMP]


def test_redrafting_retires_all_that_is_not_drafted_again_or_edited(wiki):
    wiki.edit(RAMP, "Stop the pump.", "Stop the pump gently.")
    text = MANUAL + "\nThe end.\n"
    outcome = admit(wiki, "manual.md", text, said(HOSES, section="Care"), keep_standing=False)
    page = wiki.pages()[RAMP]
    assert re.findall(r"(?m)^##+ (.*)", page) == ["Ramp manual", "Bleeding: the short way", "Care"]
    assert (page.count("90 days"), "gently" in page, "Brightwater" in page) == (1, True, False)
    assert (outcome.conflicts, wiki.errors()) == ([], [])


def test_rows_share_a_table_that_goes_with_the_last_and_closing_sections_come_last(room):
    link = said("[Notes](wiki:topics/notes) say more.", "link", quote="More.", section="See also")
    admit(room, "more.md", "# More\n\nMore.\n", link)
    admit_ticket(room, "OPS-1")
    assert meta(room.pages()[RAMP])["description"] == "Covers: Known issues."
    admit_manual(room)
    admit_ticket(room, "OPS-2")
    assert shown(room.pages()[RAMP]).endswith(
        f"{PARTS}\n\n## Known issues\n\n{HEAD}| OPS-1 | Open |\n| OPS-2 | Open |\n\n"
        "## See also\n\n- Notes say more."
    )
    room.project.retract(room.inbox / "OPS-1.md")
    assert f"{HEAD}| OPS-2 | Open |" in shown(room.pages()[RAMP])
    room.project.retract(room.inbox / "OPS-2.md")
    assert "Known issues" not in room.text()


def test_each_run_of_a_shared_section_names_its_source(room):
    for name in ("Alder", "Birch"):
        texts = [f"{name} wood swells.", f"{name} planks creak."]
        blocks = [said(text, section="Decking") for text in texts]
        admit(room, f"{name}.md", f"# {name}\n\n{texts[0]}\n\n{texts[1]}\n", *blocks)
    birch = "From [Birch](../sources/birch.md).\n\nBirch wood swells.\n\nBirch planks creak."
    assert shown(room.pages()[RAMP]).endswith(f"Alder planks creak.\n\n{birch}")
    room.project.retract(room.inbox / "Alder.md")
    assert shown(room.pages()[RAMP]).endswith(f"## Decking\n\n{birch}")


def test_a_second_lead_waits_under_overview_until_the_first_leaves(wiki):
    second = "The North Ramp carries lorries onto the ferry at any state of the tide."
    admit(wiki, "guide.md", f"# Guide\n\n{second}\n", said(second, "lead"))
    assert f"## Overview\n\nFrom [Guide](../sources/guide.md).\n\n{second}\n\n## Ramp" in shown(
        wiki.pages()[RAMP]
    )
    wiki.project.retract(wiki.inbox / "manual.md")
    assert shown(wiki.pages()[RAMP]) == f"# North Ramp\n\n{second}"
    assert meta(wiki.pages()[RAMP])["description"] == second


def test_a_description_leaves_with_its_source_unless_a_person_wrote_it(room):
    admit_ticket(room, "OPS-1", description="Where Zarkov stalls.")
    admit_ticket(room, "OPS-2")
    assert meta(room.pages()[RAMP])["description"] == "Where Zarkov stalls."
    room.project.retract(room.inbox / "OPS-1.md")
    assert "Zarkov" not in room.text()
    room.edit(RAMP, "Covers: Known issues.", "Mine")
    admit_manual(room)
    assert meta(room.pages()[RAMP])["description"] == "Mine"


def test_a_shared_passage_moves_under_the_source_that_stays(wiki):
    admit(wiki, "guide.md", f"# Guide\n\n## Hoses\n\n{HOSES}\n", said(HOSES, subsection="Hoses"))
    assert wiki.pages()[RAMP].count("90 days") == 1
    assert wiki.project.retract(wiki.inbox / "manual.md", purge=True).failures == []
    assert shown(wiki.pages()[RAMP]) == (
        f"# North Ramp\n\n## Guide\n\nFrom [Guide](../sources/guide.md).\n\n### Hoses\n\n{HOSES}"
    )


def test_a_link_follows_its_target_in_and_out_of_the_wiki(room):
    room.drop("manual.md", MANUAL)
    address = f"wiki:{source_id(room, 'manual.md')}#%C2%A7%20Hoses"
    text = "Check (the `hoses`) of the ramp."
    content = f"Check ([the `hoses`]({address})) of [the ramp](wiki:{RAMP})."
    blocks = (
        said(content, page="topics/pump", quote=text),
        said(content, None, quote=text, record="Fix"),
    )
    admit(room, "pump.md", f"# Pump\n\n{text}\n", *blocks)
    for _ in range(2):
        assert shown(room.pages()["topics/pump"]).endswith(text)
        assert room.errors() == []
        admit_manual(room)
        linked = "([the `hoses`](../sources/ramp-manual.md#hoses)) of [the ramp](north-ramp.md)."
        assert linked in room.pages()["topics/pump"]
        assert "[the `hoses`](ramp-manual.md#hoses)" in room.pages()["sources/pump"]
        room.project.retract(room.inbox / "manual.md")
        assert RAMP not in room.pages()
    admit_manual(room)
    room.project.undo()
    assert room.errors() == []
    assert room.project.retract(room.inbox / "pump.md").conflicts == []
    assert room.pages() == {}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("--slow", "-slow"),
        ("1. Stop the pump.", "1. Stop the pump.\n1. Ring Rowan."),
        ("| Hose | Brightwater |\n", ""),
        ("painted green", "painted ~~green~~"),
    ],
)
@pytest.mark.parametrize("side", ["current", "incoming"])
def test_an_edit_makes_the_whole_block_a_persons(wiki, old, new, side):
    edited = next(text for text in (STEPS, PARTS, LEAD) if old in text).replace(old, new)
    wiki.edit(RAMP, old, new)
    (conflict,) = wiki.project.retract(wiki.inbox / "manual.md").conflicts
    assert shown(wiki.pages()[RAMP]).endswith(edited)
    wiki.project.resolve(conflict, side)
    assert shown(wiki.pages()[RAMP]).endswith(edited if side == "current" else "# North Ramp")


def test_the_new_version_of_an_edited_block_waits_for_a_ruling(wiki):
    wiki.edit(RAMP, "Stop the pump.", "Stop the pump gently.")
    (conflict,) = admit_manual(wiki, "--slow", "--fast").conflicts
    assert "--fast" not in wiki.pages()[RAMP]
    wiki.project.resolve(conflict, "incoming")
    page = shown(wiki.pages()[RAMP])
    assert f"short way\n\n{STEPS.replace('--slow', '--fast')}\n\n### Hoses" in page
    assert page.count("Bleeding") == 1


def test_a_formatter_is_no_editor(wiki):
    admit_ticket(wiki, "OPS-1")
    for page in (RAMP, SOURCE):
        wiki.edit(page, "*hydraulic* vehicle", "_hydraulic_\nvehicle")
        wiki.edit(page, "2. Open", "1. Open")
        wiki.edit(page, "|---|---|\n| Hose |", "| ---- | --- |\n| Hose   |")
    wiki.edit(RAMP, "]: [Ramp manual]", "]:\n    [Ramp\n    manual]")
    wiki.edit(SOURCE, ", in full", ",\n    in full")
    wiki.edit(RAMP, "| OPS-1 |", "| OPS\\-1   |")
    assert wiki.errors() == []
    for name in ("manual.md", "OPS-1.md"):
        assert wiki.project.retract(wiki.inbox / name).conflicts == []
    assert wiki.pages() == {}


def test_a_record_stands_above_the_full_text_and_fields_in_the_frontmatter(room):
    cause, symptom = "The delay was too short.", "It shows:\n\n```\nE417\n```"
    text = f"---\nowner: Rowan\ntype: bug\n---\n# Stall\n\n{cause}\n\n{symptom}\n"
    blocks = said(cause, None, record="Cause"), said(symptom, None, record="Symptom")
    admit(room, "stall.md", text, *blocks)
    page = room.pages()["sources/stall"]
    assert f"## Symptom\n\n{symptom}\n\n## Cause\n\n{cause}\n\n## Claims" in shown(page)
    room.project.retract(room.inbox / "stall.md")
    assert room.pages() == {}


def test_a_reviewers_block_keeps_to_its_place(wiki):
    content = "## Mine\n\nSee[^s-1]<!--c-1 00000000-->\n\n<!-- copydesk:end -->\n\n```sh\nls"
    admit(
        wiki,
        "odd.md",
        "# Odd\n\nOdd.\n",
        said(content, quote="Odd."),
        said("a | b", "row", quote="Odd."),
    )
    assert wiki.errors() == []
    assert wiki.project.retract(wiki.inbox / "odd.md").conflicts == []
    assert shown(wiki.pages()[RAMP]).endswith(PARTS)


def test_every_quote_of_a_claim_is_checked(room):
    report = propose(room, "manual.md", MANUAL, said(HOSES))
    text = report.manifest.read_text()
    report.manifest.write_text(
        text.replace(f'"quotes": ["{HOSES}"', f'"quotes": ["{HOSES}", "No."')
    )
    with pytest.raises(UsageError, match="quote"):
        room.review(report)


def test_an_earlier_run_is_undone_around_later_rows_and_links(room):
    first = admit_ticket(room, "OPS-1").run_id
    admit_ticket(room, "OPS-2")
    room.drop("manual.md", MANUAL)
    content = f"See [the manual](wiki:{source_id(room, 'manual.md')})."
    manual = admit_manual(room).run_id
    admit(room, "pump.md", "# Pump\n\nSee it.\n", said(content, quote="See it."))
    for run in (first, manual):
        assert room.project.undo(run).failures == []
    page = room.pages()[RAMP]
    assert shown(page) == (
        "# North ramp\n\n## Pump\n\nFrom [Pump](../sources/pump.md).\n\nSee the manual.\n\n"
        f"## Known issues\n\n{HEAD}| OPS-2 | Open |"
    )
    assert (meta(page)["description"], room.errors()) == ("Covers: Pump; Known issues.", [])


def test_merged_pages_keep_their_blocks_whole_and_ours(wiki):
    admit_ticket(wiki, "OPS-1")
    admit_ticket(wiki, "OPS-2", page="topics/slip")
    lead = "The slip is where lorries drive aboard."
    blocks = said(lead, "lead", page="topics/slip"), said(STEPS, page="topics/slip")
    admit(wiki, "slip.md", f"# Slip\n\n{lead}\n\n{STEPS}\n", *blocks)
    wiki.project.merge("topics/slip", RAMP)
    page = shown(wiki.pages()[RAMP])
    headings = ["Overview", "Ramp manual", "Slip", "Known issues"]
    assert (re.findall(r"(?m)^## (.*)", page), page.count(STEPS)) == (headings, 2)
    assert page.endswith(f"{HEAD}| OPS-1 | Open |\n| OPS-2 | Open |")
    for name in ("manual.md", "slip.md", "OPS-1.md", "OPS-2.md"):
        assert wiki.project.retract(wiki.inbox / name).conflicts == []
    assert shown(wiki.pages()[RAMP]) == "# North Ramp"


@pytest.mark.parametrize("as_read", [shown, lambda page: page.split("\n---\n")[1]])
def test_blocks_that_a_diff_gives_back_unchanged_stay_ours(wiki, as_read):
    body = as_read(wiki.pages()[RAMP]).replace("### Hoses\n", "### Hoses\n\nAsk Rowan.\n")
    wiki.project.apply_diff(block(body, page=RAMP, mode="replace"))
    assert wiki.project.retract(wiki.inbox / "manual.md").conflicts == []
    assert shown(wiki.pages()[RAMP]) == "# North Ramp\n\n## Ramp manual\n\n### Hoses\n\nAsk Rowan."


def test_a_link_to_a_page_deleted_by_hand_is_mended(wiki):
    link = said(f"[The ramp](wiki:{RAMP})", "link", page="topics/pump", quote="See it.")
    admit(wiki, "pump.md", "# Pump\n\nSee it.\n", link)
    (wiki.wiki / f"{RAMP}.md").unlink()
    wiki.project.lint(fix=True)
    assert (shown(wiki.pages()["topics/pump"]).endswith("- The ramp"), wiki.errors()) == (True, [])


def test_a_purge_leaves_no_link_to_its_source_in_history(wiki):
    wiki.drop("pump.md", "# Zarkovian\n\nHush now.\n")
    content = f"See [it](wiki:{source_id(wiki, 'pump.md')}#%C2%A7%20Zarkovian)."
    admit(wiki, "pump.md", "# Zarkovian\n\nHush now.\n", said("Hush now."))
    admit(wiki, "guide.md", "# Guide\n\nSee it.\n", said(content, quote="See it."))
    assert wiki.project.retract(wiki.inbox / "pump.md", purge=True).failures == []
    ledger = Ledger(wiki.root / ".copydesk/ledger.db")
    revisions = [text for _, text in ledger.history.revisions_of(RAMP)]
    ledger.database.close()
    assert "zarkovian" not in "".join(revisions).lower()


def test_the_preview_shows_blocks_as_they_land(room):
    blocks = said(LEAD, "lead"), said(STEPS, subsection="Bleeding")
    report = propose(room, "manual.md", MANUAL, *blocks)
    lines = room.project.diff(report.manifest, unified=True).split("\n")
    assert room.pages() == {}
    room.review(report)
    added = "".join(f"{line[1:]}\n" for line in lines[3:] if line)
    assert added.split("\n---\n")[1] == room.pages()[RAMP].split("\n---\n")[1]


def test_a_briefing_that_the_record_opens_with_is_written_once():
    briefing = "It stalls. Fixed in 2.4."
    top = Claim.of("s-1", text=briefing, locator="summary", quote="It stalls", section="")
    document = Document(title="OPS-1", segments=[Segment(locator="summary", text="It stalls")])
    assert render_source("s-1", "OPS-1", briefing, [top], document).count(briefing) == 1
