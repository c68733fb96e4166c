"""A lint that builds on the last one finds what a full one finds."""

import random

from support.newsroom import MANUAL

PARTS = ["guide camera", "filter wheel", "dome motor"]
SHARED = "The spare eyepieces live in the second drawer of the grey cabinet by the east stairs."


def test_after_any_change_the_findings_are_those_of_a_full_run(room):
    room.admit("manual.md", MANUAL)
    project, chance, seen = room.project, random.Random(3), set()
    cache = room.root / ".copydesk/cache/lint.json"
    for _ in range(30):
        page = room.wiki / f"{chance.choice('abcde')}.md"
        sentences = [
            f"The {chance.choice(PARTS)} is greased every {chance.choice([7, 9])} days.",
            "The primary mirror of the Halden Telescope is washed every 9 days.",
            f"See [[{chance.choice('abcde')}]].",
            SHARED,
        ]
        if page.exists() and chance.random() < 0.3:
            page.unlink()
        else:
            page.write_text("\n\n".join(chance.sample(sentences, chance.randint(1, 2))) + "\n")
        built_on = project.lint()
        kept = cache.read_bytes()
        cache.write_text("damaged")
        assert built_on == project.lint()
        cache.write_bytes(kept)
        seen |= {finding.rule for finding in built_on}
    assert {"contradiction", "near-duplicate", "broken-link"} <= seen


def test_a_secret_that_was_typed_into_a_page_is_reported(room):
    room.admit("manual.md", MANUAL, edits=[{"page": "feed", "content": "- Ask for the password:"}])
    assert "secret" not in {finding.rule for finding in room.project.lint()}
    room.edit("feed", "", "\nIt is `password: tr0ub4dor-Halden` for now.\n")
    (finding,) = (finding for finding in room.project.lint() if finding.rule == "secret")
    assert finding.page == "feed"
    assert "tr0ub4dor" not in finding.message


def test_pages_that_mean_the_same_are_found_as_they_come_and_go(room):
    def alike():
        found = (f for f in room.project.lint() if f.rule == "near-duplicate")
        return {(finding.page, finding.message) for finding in found}

    remember = room.project.remember
    remember("API keys are rotated every 90 days by the platform team.", title="Rotating API keys")
    remember("TLS certificates are rotated every 60 days by a job.", title="Rotating certificates")
    assert alike() == set()
    remember("Every three months the platform team replaces the API keys.", title="Key rotation")
    assert alike() == {
        ("memories/rotating-api-keys", "means nearly the same as memories/key-rotation")
    }
    remember("The dome's key hangs on a hook that turns.", title="Key rotation")
    assert alike() == set()
