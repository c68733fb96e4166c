import pytest

from copydesk.prose.corrections import are_opposed, corrections_in


@pytest.mark.parametrize(
    ("prompt", "found"),
    [
        ("No, use uv instead of pip. Then add httpx.", ["Use uv instead of pip."]),
        ("No. Indent with tabs.", ["Indent with tabs."]),
        ("I’ve told you to run `make test` first", ["Run `make test` first"]),
        ("Fix it.\nDon't touch the migrations.", ["Don't touch the migrations."]),
        ("No, thanks.", []),
        ("No tests fail now. Never mind the warnings.", []),
        ("No, why does the parser crash?", []),
        ("See this:\n```\nNever call init twice.\n```", []),
    ],
)
def test_corrections_are_told_from_other_sentences(prompt, found):
    assert corrections_in(prompt) == found


def test_a_rule_opposes_its_reverse_and_not_its_rewording():
    assert are_opposed("Use tabs, not spaces.", "Use spaces instead of tabs.")
    assert are_opposed("Don't add comments.", "Always add comments.")
    assert not are_opposed("Use uv instead of pip.", "Don't use pip, use uv.")
