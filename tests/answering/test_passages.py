from copydesk.prose.words import count_words
from copydesk.wiki.pages.detached import detached
from copydesk.wiki.store.cutting import PASSAGE_WORDS, Cutter


def cuts(markdown):
    return list(Cutter("Dome").cut(markdown))


def test_prose_is_cut_between_sentences_under_its_headings_and_loses_no_word():
    prose = " ".join(f"The roller number {n} is greased in the spring." for n in range(30))
    found = cuts(f"# Dome\n\n## Care\n\n### Rollers\n\n{prose}")
    assert {cut.heading for cut in found} == {"Care › Rollers"}
    assert all(count_words(cut.markdown) <= PASSAGE_WORDS for cut in found)
    assert " ".join(cut.markdown for cut in found) == prose


def test_text_without_spaces_is_cut_too():
    assert len(cuts("圆顶的滚轮每年春天都要加润滑油。" * 40)) >= 5


def test_each_part_of_a_table_has_its_header():
    rows = [f"| Motor {n} | {n * 7} days | the night crew of the east dome |" for n in range(20)]
    header = "| Part | Interval | Who |\n| --- | --- | --- |"
    found = cuts("\n".join([header, *rows]))
    assert len(found) > 2 and all(cut.markdown.startswith(header) for cut in found)
    assert [row for cut in found for row in cut.markdown.split("\n")[2:]] == rows


def test_a_procedure_stays_whole_with_its_lead_in_and_code():
    steps = "\n".join(
        f"{n}. Turn valve {n} slowly until the gauge stops moving." for n in range(1, 12)
    )
    procedure = f"To drain it:\n\n{steps}\n\n    ```sh\n    drain --all\n    ```"
    assert [cut.markdown for cut in cuts(procedure)] == [procedure]


def test_a_long_listing_is_cut_into_closed_fences():
    code = "\n".join(f"set motor {n} speed slow" for n in range(200))
    found = [cut.markdown for cut in cuts(f"```sh\n{code}\n```")]
    assert len(found) > 1
    assert "\n".join(part.removeprefix("```sh\n").removesuffix("\n```") for part in found) == code


def test_a_heading_with_nothing_under_it_is_still_found():
    assert [cut.markdown for cut in cuts("## Ombrelune brake\n\n## Care\n\nOil it.")] == [
        "Ombrelune brake",
        "Oil it.",
    ]


def test_away_from_its_page_a_passage_keeps_web_links_and_code():
    markdown = "See [a](b.md), [c][d] and [e](https://example.org) [3], or `[x](y)`.\n\n[d]: /f"
    assert detached(markdown) == "See a, c and [e](https://example.org) (3), or `[x](y)`."
