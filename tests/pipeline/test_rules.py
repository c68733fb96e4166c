"""The charter's `rules`: what they decide, what outranks them, and what a dry run says of them."""

import json

import pytest
from support.chat_server import LIGHT, STRONG, chat_server
from support.jira_server import jira_server
from support.newsroom import CHARTER, FAULT, MANUAL, PICNIC, RIVAL, TOPIC, by_name

from copydesk import UsageError

KINDS = {
    "kinds": [
        {"id": "manual", "description": "How to maintain a telescope.", "tag_hints": ["mirror"]},
        {"id": "bug-reports", "description": "A failure."},
        {"id": "adr", "description": "A choice."},
    ]
}


def set_rules(room, *rules, **more):
    room.settings["readers"] = {"workers": 1}  # each costs more to start than these files to read
    lines = (f"{key}: {json.dumps(value)}\n" for key, value in {"rules": rules, **more}.items())
    (room.root / "charter.yaml").write_text(CHARTER + "".join(lines))


def rule(action, name="mine", **conditions):
    return {"id": name, "action": action, **(conditions or {"path": "**"})}


def verdicts(report):
    return {
        name: (line.reason.partition(":")[0], line.proposed_action + "?" * line.needs_review)
        for name, line in by_name(report).items()
    }


def test_the_first_rule_whose_conditions_all_hold_decides(room):
    room.drop("notes/old/a.md", "---\nStatus: Draft\ntags: [x, dome]\n---\n# A\n\nOne.")
    room.drop("notes/b.md", "---\nstatus: draft\nlayout: wide\n---\n# B\n\nTwo.")
    room.drop("notes/c.md", "+++\ndraft = true\n+++\n# C\n\nThree.")
    room.drop("notes/deep/d.md", "# Draft of D\n\nFour.")
    room.drop("other/notes/e.txt", "Five.")
    room.drop("Cafe\u0301/f.md", "# F\n\nSix.")
    set_rules(
        room,
        rule("archive", "both", fields={"status": ["draft", "idea"], "Tags": "dome"}),
        rule("discard", "wide", fields={"layout": "wide"}),
        rule("discard", "unfinished", fields={"draft": True}),
        rule("review", "ask", path="notes/*", title="(?i)^draft"),
        rule("discard", "notes", path="notes/**"),
        rule("admit", "rest", path=["*.txt", "./Caf\u00e9/"]),
    )
    report = room.propose()
    assert verdicts(report) == {
        "a.md": ("both", "archive"),
        "b.md": ("wide", "discard"),
        "c.md": ("unfinished", "discard"),
        "d.md": ("ask", "admit?"),
        "e.txt": ("rest", "admit"),
        "f.md": ("rest", "admit"),
    }
    assert {line.tier for line in report.entries} == {"rules"}
    (warning,) = report.warnings
    assert warning.startswith("the rule notes decided nothing: all its matches go first to wide")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("{id: a, action: keep, path: x}", "rules.0..action is 'keep', but it should be 'admit'"),
        ("{id: a, action: admit}", "the rule 'a' has no condition"),
        ("{id: a, action: admit, paht: x}", "unknown key 'paht' in rules.0.; did you mean 'path'"),
        ("{id: a, action: admit, title: '*x'}", "title: not a regular expression"),
        ("{id: a, action: admit, path: '!x'}", "put a rule of its own before this one"),
        ("{id: a, action: admit, path: '#x'}", "no gitignore-style pattern"),
        ("{id: a, action: admit, path: 'a\\**'}", "write / between the folders"),
        ("{id: a, action: admit, path: 'https://a.org/**'}", "leave the scheme out"),
        ("{id: a, action: admit, fields: {type: []}}", "fields.type is"),
        ("{id: a, action: admit, fields: {type: }}", "fields.type"),
        ("{id: a, action: admit, path: x}, {id: a, action: admit, path: y}", "two rules have"),
        ("{id: a, action: archive, path: x}", "add that to `destinations`"),
    ],
)
def test_a_bad_rule_is_refused_with_its_line_and_cause(room, given, message):
    (room.root / "charter.yaml").write_text(f"rules: [{given}]\ndestinations: [wiki]\n{CHARTER}")
    with pytest.raises(UsageError, match=rf"charter.yaml\D+1\b.*{message}"):
        room.propose()


def test_a_chat_model_sees_only_what_a_rule_admits_and_drafts_it_once(filled, monkeypatch):
    filled.settings = {"models": {"light": LIGHT, "strong": STRONG}}
    set_rules(
        filled,
        rule("admit", "a", path="manual.md"),
        rule("review", "b", path="fault.md"),
        rule("discard", "c"),
    )
    with chat_server(monkeypatch) as model:
        report = filled.propose()
        assert set(report.header.cost.stages) == {"draft"}
        assert "Verdigrane" not in str(model.requests) and "Marzipane" not in str(model.requests)
        again = filled.propose()
        assert again.header.cost.calls == 0 and by_name(again)["manual.md"].claims
        filled.review(again, {"fault.md": "admit"})
        assert by_name(filled.propose())["fault.md"].claims


def test_a_pattern_a_conflict_and_a_person_outrank_a_rule(room):
    room.admit("manual.md", MANUAL)
    room.review(room.propose(room.drop("picnic.md", PICNIC)), {"picnic.md": "discard"})
    room.drop("rival.md", RIVAL)
    room.drop("fault.md", FAULT)
    set_rules(room, rule("discard", "out", path="manual.md"), rule("admit"), sensitive=["verdig"])
    report = room.propose(mode="auto")
    assert verdicts(report) == {
        "rival.md": ("mine", "admit?"),
        "fault.md": ("sensitive", "discard?"),
    }
    assert not report.applied
    room.drop("picnic.md", PICNIC + "Bring a chair.")
    assert verdicts(room.propose(mode="auto"))["picnic.md"] == ("mine", "admit?")


def test_a_changed_rule_takes_effect_on_the_next_run(room):
    room.drop("manual.md", MANUAL)
    room.drop("picnic.md", PICNIC)
    set_rules(room, rule("discard", path="manual.md"))
    assert room.propose(mode="auto").applied == {"discard": 2}
    assert room.propose(mode="auto").entries == []
    set_rules(room, rule("archive", path="picnic.md"))
    lines = by_name(room.propose(mode="auto"))
    assert (lines["manual.md"].applied, lines["picnic.md"].applied) == ("admit", "archive")
    set_rules(room, rule("admit", path="picnic.md"))
    assert room.propose(mode="auto").applied == {"admit": 1}
    assert "sources/summer-picnic" in room.pages() and not room.errors()
    assert room.propose(mode="auto").entries == []


@pytest.mark.parametrize("decision", ["admit", "archive", "discard"])
def test_a_new_rule_takes_nothing_out_of_the_wiki_unasked(room, decision):
    room.propose(room.drop("manual.md", MANUAL), mode="auto")
    topic = room.pages()[TOPIC]
    set_rules(room, rule("discard"))
    assert verdicts(room.propose(mode="auto")) == {"manual.md": ("mine", "discard?")}
    set_rules(room)
    assert room.propose(mode="auto").pending == 0
    set_rules(room, rule("discard"))
    room.review(room.propose(), {"manual.md": decision})
    assert room.pages().get(TOPIC) == (topic if decision == "admit" else None)
    assert room.propose().entries == [] and not room.errors()


def test_a_waiting_file_follows_the_rule_of_the_folder_that_it_moves_to(room):
    set_rules(room, rule("discard", path="drafts/"))
    draft = room.drop("drafts/manual.md", MANUAL)
    assert verdicts(room.propose()) == {"manual.md": ("mine", "discard")}
    draft.rename(room.inbox / "manual.md")
    assert verdicts(room.propose()) == {"manual.md": ("upkeep", "admit")}


@pytest.mark.parametrize("is_later", [False, True])
def test_a_copy_is_not_lost_with_what_a_rule_discards(room, is_later):
    set_rules(room, rule("discard", path="a.md"))
    room.drop("a.md", MANUAL)
    if is_later:
        room.propose(mode="auto")
    room.drop("manual (1).md", MANUAL)
    assert by_name(room.propose(mode="auto"))["manual (1).md"].applied == "admit"


def test_what_rules_decide_teaches_triage_nothing(room, tmp_path):
    def score_after(newsroom, **how):
        for n in range(4):
            newsroom.drop(f"old/{n}.md", FAULT.replace("comet", f"comet {n}"))
        set_rules(newsroom, rule("discard", path="old/"))
        report = newsroom.propose()
        newsroom.review(report, **how)
        other = newsroom.drop("new.md", "# Shutter fault\n\nThe dome shutter rail was repaired.")
        return newsroom.propose(other).entries[0].composite

    undecided = score_after(room.copy_to(tmp_path / "undecided"))
    by_hand = {f"{n}.md": "discard" for n in range(4)}
    taught = score_after(room.copy_to(tmp_path / "taught"), decisions=by_hand)
    assert taught < score_after(room, accept_proposed=True) == undecided


def test_tickets_are_ruled_by_their_fields_also_behind_the_watermark(room, monkeypatch):
    with jira_server(True, monkeypatch) as jira:
        jira.add("Bump the linter", issuetype={"name": "Task"}, labels=["ci", "chore"])
        jira.add("Shutter jams", issuetype={"name": "Bug"}, labels=["ci"], at=jira.now + 10**8)
        chores = {"type": ["task", "Sub-task"], "labels": ["ci"], "project": "OBS"}
        set_rules(room, rule("discard", "chores", fields=chores), rule("admit"), taxonomy=KINDS)
        lines = by_name(room.project.ingest_jira())
        assert (lines["OBS-1"].applied, lines["OBS-2"].type) == ("discard", "bug-reports")
        assert room.project.ingest_jira().entries == []
        set_rules(room, rule("admit"))
        (line,) = room.project.ingest_jira().entries
        assert (line.title, line.applied, line.type) == ("OBS-1: Bump the linter", "admit", "task")
        assert room.project.ingest_jira().entries == []


def test_a_type_follows_a_records_own_fields_and_otherwise_the_taxonomy(room):
    room.drop("manual.md", "---\ntype: docs\n---\n" + MANUAL)
    room.drop("bug.md", "---\ntype: Bug\n---\n" + FAULT)
    room.drop("adr.md", "# Wash the mirror\n\n## Status\n\nAccepted\n\n## Decision\n\nWe will.")
    set_rules(room, rule("admit", path="manual.md"), taxonomy=KINDS)
    lines = by_name(room.propose())
    types = {name: line.type for name, line in lines.items()}
    assert types == {"manual.md": "manual", "bug.md": "bug-reports", "adr.md": "adr"}
    assert lines["manual.md"].tags == ["mirror"]


def test_a_dry_run_names_the_rules_that_match_nothing_or_nearly_everything(room):
    for n in range(10):
        room.drop(f"{n}.md", f"# Mirror {n}\n\nMaintain telescope mirror {n} every {n + 2} days.")
    set_rules(room, rule("admit", "typo", path="inbox/**"))
    told = " | ".join(room.propose().warnings)
    assert "the rule typo matched none of the 10 documents" in told
    assert "scope.include, none of the 10 judged documents matched faults;" in told
    assert "scope.exclude, none of the 10 judged documents matched social;" in told
    assert "the scope rule upkeep matched nearly everything (10 of 10" in told
    set_rules(room, rule("discard", "broad", title="."))
    assert room.propose(mode="auto").warnings == []
    (told,) = room.propose().warnings  # decided documents count too
    assert "the rule broad matched nearly everything (10 of 10" in told
