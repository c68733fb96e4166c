import pytest
from support.chat_server import LIGHT, STRONG, chat_server, prompt_of
from support.newsroom import CHARTER, MANUAL, PICNIC, by_name

from copydesk import UsageError


@pytest.fixture
def model(room, monkeypatch):
    room.settings = {"models": {"light": LIGHT, "strong": STRONG}}
    with chat_server(monkeypatch) as served:
        yield served


def notes(room, count):
    for n in range(count):
        room.drop(
            f"{n}.md", f"# Lens {n}\n\n" + " ".join(f"Part{n}x{k} fits{n * k}." for k in range(9))
        )


def test_cost_is_known_per_document_stage_and_run_and_paid_once(filled, model):
    model.scores = {"picnic": 0.02, "shutter": 0.55}
    report = filled.propose()
    lines, cost = by_name(report), report.header.cost
    assert {name: set(line.cost.stages) for name, line in lines.items()} == {
        "picnic.md": {"light"},
        "manual.md": {"light", "draft"},
        "fault.md": {"light", "strong", "draft", "relating"},
    }
    assert cost.calls == len(model.requests)
    assert cost.usd == pytest.approx(sum(line.cost.usd for line in lines.values()))
    filled.review(report, {"manual.md": "admit"})
    assert filled.project.audit()[0].model == LIGHT
    assert filled.propose().header.cost.calls == 0


def test_an_invented_quote_is_dropped_with_a_warning(room, model):
    model.invents = True
    (line,) = room.propose(room.drop("manual.md", MANUAL), mode="auto").entries
    assert line.warnings
    assert line.claims
    assert "llamas" not in room.text()


def test_a_model_that_fails_marks_nothing_as_done(filled, model):
    model.garbled = True
    report = filled.propose(mode="auto")
    assert {line.error.kind for line in report.entries} == {"model_failed"}
    assert (len(report.failures), filled.pages()) == (3, {})
    model.garbled = False
    assert filled.propose(mode="auto").applied == {"admit": 3}
    assert filled.project.status().failed == []


def test_the_budget_stops_a_run_and_the_next_goes_on(room, model):
    notes(room, 12)
    whole = room.propose(room.inbox / "0.md").header.cost.usd
    report = room.propose(max_cost=whole * 5)
    assert 0 < report.header.cost.usd <= whole * 5
    assert "over_budget" in {line.error.kind for line in report.entries if line.error}
    assert room.propose().failures == []
    assert len(model.requests) == 24


def test_a_budget_needs_a_price(filled, model):
    filled.settings = {"models": {"light": "openai/home-grown"}}
    with pytest.raises(UsageError, match="price"):
        filled.propose(max_cost=1)


def test_the_drafter_reads_the_users_schema(room, model):
    room.project.init()
    room.edit("SCHEMA", "", "\nCall every telescope by its Latin name.\n")
    room.propose(room.drop("manual.md", MANUAL))
    assert "Latin name" in prompt_of(model.requests[-1])


def test_a_sensitive_document_reaches_no_model_even_once_admitted(filled, model):
    (filled.root / "charter.yaml").write_text(CHARTER + "sensitive: [Ombrelune]\n")
    filled.review(filled.propose(filled.inbox / "manual.md"), {"manual.md": "admit"})
    assert by_name(filled.propose(mode="auto"))["manual.md"].claims
    assert not any("reflecting" in prompt_of(request) for request in model.requests)


def test_a_secret_reaches_no_model_and_no_file(room, model):
    secret = "ghp_" + "aB3dE5fG7h" * 3 + "J9kL1m"
    room.admit("manual.md", f"{MANUAL}The camera uploads with the token {secret} each night.\n")
    assert "[redacted" in room.text().replace("\\", "")
    assert room.files_with(secret) == []
    assert not any(secret in prompt_of(request) for request in model.requests)


def test_a_purge_erases_the_cached_replies(room, model):
    room.admit("manual.md", MANUAL)
    room.project.retract(room.inbox / "manual.md", purge=True)
    assert room.files_with("ombrelun") == []


@pytest.mark.parametrize(
    ("policy", "applied"), [("warn", {"admit": 1}), ("widen_gray_zone", {}), ("halt", {})]
)
def test_low_agreement_warns_widens_or_halts(room, model, policy, applied):
    charter = CHARTER + f"calibration: {{on_low_agreement: {policy}, gray_zone_step: 0.1}}\n"
    (room.root / "charter.yaml").write_text(charter)
    model.score = 0.78
    notes(room, 6)
    audited = room.propose(mode="auto", audit_rate=1)
    room.review(audited, dict.fromkeys(by_name(audited), "discard"))
    report = room.propose(room.drop("manual.md", MANUAL), mode="auto")
    assert report.applied == applied
    assert "min_agreement" in (report.failures if policy == "halt" else report.warnings)[0]


def test_calibrate_amends_the_charter_from_audits(room, model):
    targets = "calibration: {target_precision: 0.7, target_recall: 0.7, confidence: 0.8}\n"
    (room.root / "charter.yaml").write_text(CHARTER + targets)
    notes(room, 40)
    model.scores = {f"Part{n}x0 ": 0.66 for n in range(20)}
    report = room.propose(mode="auto", audit_rate=1)
    room.review(report, dict.fromkeys(by_name(report), "admit"))
    proposed = room.project.calibrate(apply=True).proposed
    assert proposed.admit < 0.75
    amended = (room.root / "charter.yaml").read_text()
    assert amended.startswith("# What the observatory keeps.")
    assert f"admit: {proposed.admit}" in amended


@pytest.mark.parametrize("autotune", ["off", "propose", "apply"])
def test_autotune_does_what_it_names(room, model, autotune, monkeypatch):
    targets = "target_precision: 0.5, target_recall: 0.5, confidence: 0.5"
    charter = room.root / "charter.yaml"
    charter.write_text(CHARTER + f"calibration: {{{targets}, autotune: '{autotune}'}}\n")
    notes(room, 8)
    model.scores = {f"Part{n}x0 ": 0.66 for n in range(4)}
    report = room.propose(mode="auto", audit_rate=1)
    room.review(report, dict.fromkeys(by_name(report), "admit"))
    told = []
    project = room.project
    monkeypatch.setattr(project._workspace.monitor, "note", told.append)
    model.score = 0.66
    report = project.ingest(room.drop("manual.md", MANUAL), mode="auto")
    assert ("Proposed thresholds" in " ".join(told)) == (autotune != "off")
    assert ("amendments" in charter.read_text()) == bool(report.applied) == (autotune == "apply")
    assert report.header.error_rate.admitted.wrong == 0


def test_the_strong_models_verdicts_spare_it_in_later_runs(room, model):
    room.settings = {"models": {"strong": STRONG}}
    model.score = 0.02
    notes(room, 31)
    assert {entry.tier for entry in room.propose(mode="auto").entries} == {"strong"}
    (later,) = room.propose(room.drop("picnic.md", PICNIC), mode="auto").entries
    assert (later.tier, later.applied, len(model.requests)) == ("light", "discard", 31)


def test_a_forced_dry_run_keeps_the_audit_samples(filled, model):
    model.score = 0.02
    filled.propose(mode="auto", audit_rate=1)
    assert len(filled.propose(force=True).entries) == filled.project.status().audit_samples == 3
    waiting = filled.project.pending(manifest=filled.root / "audits.jsonl")
    filled.review(waiting, dict.fromkeys(by_name(waiting), "discard"))
    found = filled.project.calibrate()
    assert sum(a.total for a in (found.agreement, found.near_threshold_agreement) if a) == 3


def test_what_a_model_found_sensitive_stays_so_under_another_model(room, model):
    model.fields = {"sensitive": True}
    room.propose(room.drop("manual.md", MANUAL), mode="auto")
    room.settings = {}
    assert room.propose(mode="auto").entries[0].sensitive
    assert room.pages() == {}
