import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from copydesk.prose.sentences import is_finished, sentences


@pytest.mark.parametrize(
    "expected",
    [
        ["The tank holds 2.5 m of water.", "Is it full?", "Yes!"],
        ["Dr. Example wrote No. 4, e.g. Fig. 2 on p. 7.", "It is short."],
        ["J. R. Example tested for E. coli.", "None was found."],
        ["The host failed.", "mw-2 took over."],
        ["Use plan B.", "The other is slower."],
        ['The sign says "Stop."', "**Nobody does.**", "See example.com/a.b for more."],
        ["The limit is\n40 tonnes.[^1]", "It was raised."],
        ["Am 3. März kam der Regen.", "Danach blieb es trocken."],
        ["软管每月检查一次。", "泵每年更换！"],
        ["पंप बंद है।", "टंकी भरी है।"],
        ["هل المضخة تعمل؟", "الخزان ممتلئ."],
    ],
)
def test_text_is_cut_only_where_a_sentence_ends(expected):
    assert sentences(" ".join(expected)) == expected


def test_chinese_needs_no_spaces():
    assert sentences("软管每月检查一次。泵每年更换。") == ["软管每月检查一次。", "泵每年更换。"]


def test_a_finished_sentence():
    assert is_finished("It works.”") and is_finished("好。") and not is_finished("It works and")


@settings(derandomize=True, database=None, deadline=None)
@given(st.text(alphabet='aB1 .!?\n。)"', max_size=60))
def test_no_character_is_lost(text):
    assert "".join("".join(sentences(text)).split()) == "".join(text.split())
