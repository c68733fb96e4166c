import sqlite3
from contextlib import closing

import lxml.html
from playwright.sync_api import expect
from support.newsroom import MANUAL, TOPIC

from copydesk.desk.views import charts
from copydesk.ledger.ledger import Ledger
from copydesk.records.manifest import Counts, Header
from copydesk.records.verdict import Cost, Usage

SOURCE = "sources/halden-telescope-manual"


def panels(client, address="/health"):
    answer = client.get(address)
    assert answer.status_code == 200
    found = lxml.html.fromstring(answer.text).find_class("panel")
    assert all(svg.get("aria-label") for panel in found for svg in panel.iter("svg"))
    return {panel.findtext("h2"): panel for panel in found}


def words(element):
    return " ".join(" ".join(element.itertext()).split())


def bars(panel):
    return panel.xpath(".//ul[@class='bars']/li/b/text()")


def ledger_of(room):
    return Ledger(room.root / ".copydesk/ledger.db")


def reads(room):
    return {page: count for page, _, count in ledger_of(room).reads.most(9)}


def test_each_empty_panel_says_what_will_fill_it(client):
    found = panels(client)
    assert len(found) == 9 and all(panel.find_class("vacant") for panel in found.values())
    assert client.get("/health?run=r-0").status_code == 404


def test_the_funnel_scores_and_agreement_follow_the_runs(filled, client):
    filled.drop("broken.pdf", b"%PDF-1.4 no more")
    first = filled.propose()
    assert "No person has checked" in words(panels(client)["Agreement"])
    filled.review(first, {"manual.md": "admit", "fault.md": "discard", "picnic.md": "discard"})
    filled.project.pending()
    filled.drop("quiz.md", "# Quiz night\n\nJoin the party and the quiz on Friday, after lunch!\n")
    filled.propose()

    found = panels(client)
    assert bars(found["Runs"]) == ["1", "4"]
    assert bars(found["Funnel"]) == ["5", "1", "1", "0", "0"]
    earlier = panels(client, found["Runs"].xpath(".//a/@href")[1])
    assert bars(earlier["Funnel"]) == ["4", "4", "3", "2", "1"]
    assert sum(map(int, found["Scores"].xpath(".//td/text()"))) == 4
    assert "reject 0.35 admit 0.75" in words(found["Scores"])
    assert "Other reviews 2 of 3 · 14% to 98%" in words(found["Agreement"])


def test_the_thresholds_are_those_of_the_charter_in_use(filled, client):
    charter = (filled.root / "charter.yaml").rename(filled.folder / "elsewhere.yaml")
    charter.write_text(charter.read_text() + "thresholds: {admit: 0.8, reject: 0.2}\n")
    filled.propose(charter=charter)
    assert "reject 0.2 admit 0.8" in words(panels(client)["Scores"])
    charter.write_text("scope: [")
    found = panels(client)
    assert "elsewhere.yaml, line" in words(found["Scores"]) and bars(found["Funnel"])


def test_cost_is_in_tokens_where_a_price_is_unknown(room, client):
    def spend(day, usd):
        used = Usage(calls=2, input_tokens=1000, output_tokens=200, usd=usd)
        header = Header(run_id=f"r-{day}", mode="auto", created_at=f"2026-01-0{day}T00:00:00Z")
        header.charter_sha256, header.counts = "0", Counts(documents=1)
        header.cost = Cost(**used.model_dump(), stages={"light": used})
        ledger_of(room).proposals.save_run(header)
        return panels(client)["Cost"]

    assert bars(spend(1, 0.0042)) == ["$0.0042"]
    mixed = spend(2, None)
    assert bars(mixed) == ["1,200", "1,200"]
    assert "an unknown price, 4 calls, 2,400 tokens" in words(mixed)


def test_a_score_on_an_edge_falls_in_the_bin_above():
    chart = charts.histogram([(0.35, "a"), (0.3499, "a"), (1.0, "a"), (0.0, "a")], "a")
    assert [column.low for column in chart.columns if column.pieces] == [0, 0.3, 0.35, 0.95]


def test_findings_arrive_after_the_page_even_while_a_writer_works(room, app, page):
    room.wiki.mkdir(exist_ok=True)
    (room.wiki / "old.md").write_text("---\nstale_after: 2020-01-01\n---\n# Old\n\n[[nowhere]]\n")
    wiki = app.state.desk.job().wiki
    with wiki.locked():
        assert "Checking the wiki" in page.goto("/health").text()
        findings = page.locator("#findings")
        expect(findings).to_contain_text("links to nowhere", timeout=60_000)
    expect(findings).to_contain_text("its stale_after date, 2020-01-01, has passed")
    room.edit("old", "[[nowhere]]", "Mended.")
    page.reload()
    expect(findings).not_to_contain_text("nowhere", timeout=60_000)


def test_a_purge_leaves_no_name_among_reads_or_findings(room, app, client):
    room.admit("manual.md", MANUAL.replace("2026-01-05", "2001-01-05"))
    for page in (SOURCE, TOPIC):
        client.get(f"/wiki/page/{page}")
    app.state.lint.latest(wait=60)
    found = panels(client)
    assert "Halden" in words(found["Stale pages"]) and len(bars(found["Most read"])) == 2
    (room.inbox / "manual.md").unlink()
    room.project.retract(SOURCE, purge=True)
    ledger_of(room).reads.add(SOURCE)  # a read that began before the purge
    assert room.files_with("halden") == ["charter.yaml"]  # which asks for the topic
    assert "halden" not in client.get("/health").text.lower()


def test_every_way_of_reading_counts_and_a_rename_keeps_the_count(room, client):
    room.admit("manual.md", MANUAL)
    room.run("page", TOPIC)
    room.project.page("Halden Telescope")
    client.get(f"/wiki/page/{TOPIC}")
    client.get(f"/wiki/history/{SOURCE}")
    (room.wiki / f"{TOPIC}.md").rename(room.wiki / "topics/halden.md")
    room.project.page("halden")
    assert reads(room) == {"topics/halden": 4}


def test_a_read_neither_waits_for_a_writer_nor_needs_to_write(room):
    room.wiki.mkdir()
    (room.wiki / "dome.md").write_text("# Dome\n")
    project = room.project
    database = project._workspace.wiki().ledger.database
    with closing(sqlite3.connect(database.path)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        assert project.page("dome").title == "Dome"
    database.run("PRAGMA query_only = ON")  # file modes would not bind a test that runs as root
    assert project.page("dome").title == "Dome"
    assert reads(room) == {}
    database.run("PRAGMA query_only = OFF")
    project.page("dome")
    assert reads(room) == {"dome": 3}
    assert database.value("PRAGMA busy_timeout") > 0 and database.value("PRAGMA synchronous") == 2


def test_a_project_that_may_not_be_written_to_is_read_and_left_as_it_was(room, monkeypatch):
    room.wiki.mkdir()
    (room.wiki / "dome.md").write_text("# Dome\n")
    room.project._workspace.wiki().ledger.database.close()
    before = {path: path.read_bytes() for path in room.root.glob(".copydesk/ledger*")}
    monkeypatch.setattr("os.access", lambda path, mode: False)
    assert room.project.page("dome").title == "Dome"
    assert {path: path.read_bytes() for path in room.root.glob(".copydesk/ledger*")} == before
