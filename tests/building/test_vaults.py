import pytest
from support.newsroom import MANUAL, TOPIC

NOTE = """\
---
tags: [Berth/North, "#ops"]
up: "[[Harbour]]"
---
The Juniper ramp serves [[fleet/Marigold|the ferry]], [[Tides#Spring]] and [[winch#^b1]]. #safety
![[Plan]] ![[photo.png]] [crew](people/The%20Crew.md#top) [[Old Gold]] [[Nowhere]] [[#Steps]]

| a |
|---|
| [[Fuel\\|diesel]] |

## Steps

`[[Code]] #code` \\[[Code]] issue#4 #1984 https://example.com/#part %% [[Code]] #hidden %%

```
[[Code]] #code
```

    [[Code]] #code

- item
    - [[Nested]]
"""
LINKED = ["Harbour", "Tides", "Winch", "Fuel", "Nested", "people/The Crew"]


def test_links_embeds_tags_aliases_and_folders_are_edges(yard):
    others = {f"{name}.md": "Text." for name in (*LINKED, "Plan", "Code", ".trash/Old")}
    marigold = {"fleet/Marigold.md": "---\naliases: [Old Gold]\n---\nA forty-car ferry. #berth"}
    yard.build(others | marigold | {"Ramp.md": NOTE, ".obsidian/app.json": "{}", "photo.png": "\0"})

    assert yard.edges("Ramp", "links") == {"fleet/Marigold", *(n.replace(" ", "-") for n in LINKED)}
    assert yard.edges("Ramp", "embeds") == {"Plan"}
    assert yard.edges("Ramp", "alias") == {"fleet/Marigold"}
    assert yard.edges("Ramp", "tagged") == {"_tags/berth/north", "_tags/ops", "_tags/safety"}
    assert yard.edges("_tags/berth", "contains") == {"_tags/berth/north"}
    assert yard.edges("fleet", "contains") == {"fleet/Marigold"}
    assert not any("trash" in page or "obsidian" in page for page in yard.ids())
    assert yard.project.page("Old Gold").id == "built/ferry/fleet/Marigold"
    hit = yard.project.query("Juniper")[0]
    assert (hit.title, hit.category) == ("Ramp", "vault")
    assert hit.source_uri == str(yard.folder / "Ramp.md")
    assert yard.project.query("item")[0].locator == "§ Steps"
    assert yard.project.lint() == []


def test_namesakes_are_told_apart_as_obsidian_does(yard):
    links = {
        "a/Own.md": ("[[Log]]", "a/Log"),
        "a/Top.md": ("[[Plan]]", "Plan"),
        "a/Markdown.md": ("[x](Plan.md)", "a/Plan"),
        "a/Relative.md": ("[[./Plan]]", "a/Plan"),
        "a/Up.md": ("[[../deep/b/Log.md]]", "deep/b/Log"),
        "Shortest.md": ("[[log]]", "a/Log"),
        "Partial.md": ("[[b/Log]]", "deep/b/Log"),
        "Dotted.md": ("[[v1.2]]", "v1.2"),
    }
    targets = dict.fromkeys(["a/Log.md", "deep/b/Log.md", "Plan.md", "a/Plan.md", "v1.2.md"], "x")
    yard.build(targets | {name: link for name, (link, _) in links.items()}, vault=True)
    for name, (_, target) in links.items():
        assert yard.edges(name[:-3], "links") == {target.replace("Log", "_Log")}, name


def test_a_later_note_completes_links_and_a_deleted_one_ends_them(yard):
    yard.build({"Ramp.md": "[[Winch]] [[Capstan]] #old", "Bad.md": "---\n: [\n---\nx"}, vault=True)
    yard.put({"gear/Winch.md": "x", "Drum.md": "---\nalias: Capstan\n---\n"})
    yard.project.upsert(yard.folder / "gear", yard.folder / "Drum.md")
    assert yard.edges("Ramp", "links") == {"gear/Winch", "Drum"}

    (yard.folder / "gear/Winch.md").unlink()
    yard.build({"Ramp.md": "[[Winch]] [[Capstan]]"})  # still a vault
    assert yard.edges("Ramp", "links") == {"Drum"} and yard.ids() == {"Ramp", "Drum", "Bad"}
    assert yard.project.lint() == []


def test_built_pages_stand_beside_ingested_ones(room):
    vault = room.folder / "vault"
    vault.mkdir()
    (vault / "Halden Telescope.md").write_text(MANUAL.replace("60 days", "9 days"))
    (vault / "Kitchen.md").write_text("The glass of the oven door is tinted.")
    (vault / "Zorvex.md").write_text("The Zorvex cable feeds the dome.")
    room.project.build(vault, vault=True)
    room.admit("manual.md", MANUAL)

    project = room.project
    assert "60 days" in project.page(TOPIC).content and not project.conflicts()
    assert "60 days" not in project.page("built/vault/Halden-Telescope").content
    assert not [finding for finding in project.lint() if finding.page.startswith("built")]
    assert project.query("which cable is Zorvex?")[0].id == "built/vault/Zorvex"
    scores = {hit.id: hit.score for hit in project.query("when is the mirror washed?")}
    assert scores["built/vault/Halden-Telescope"] == pytest.approx(scores[TOPIC], rel=0.25)
    assert project.query("how are reflectors cleaned?")[0].category != "vault"
