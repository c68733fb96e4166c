import pytest
from support import newsroom

from copydesk import UsageError
from copydesk.records.charter_file import amend_charter, load_charter, starter_charter

CHARTER = newsroom.CHARTER.partition("topics:")[0]


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "charter.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_charter(path)

    return load


def test_only_the_scope_is_required(load):
    charter = load(CHARTER).charter
    assert [rule.id for rule in charter.scope.include] == ["upkeep", "faults"]
    assert (charter.weights.relevance, charter.thresholds.admit) == (0.7, 0.75)


@pytest.mark.parametrize("name", ["engineering", "research", "support"])
def test_each_starter_loads(load, name):
    assert load(starter_charter(name)).charter.scope.exclude


def test_an_unknown_starter_names_the_nearest():
    with pytest.raises(UsageError, match="did you mean 'research'"):
        starter_charter("reserch")


@pytest.mark.parametrize(
    ("more", "line", "words"),
    [
        ("threshholds: {admit: 0.8}\n", 11, "unknown key 'threshholds'; did you mean 'thresholds'"),
        ("thresholds:\n  admit: 0.8\n  rejct: 0.2\n", 13, "'rejct' in thresholds; did you mean"),
        ("thresholds:\n  admit: 80\n", 12, "less than or equal to 1"),
        ("thresholds: {admit: 0.2, reject: 0.6}\n", 11, "must be below admit"),
        ("weights: {density: 0}\n", 11, "at least one dimension"),
        ("sensitive:\n  - fine\n  - '(open'\n", 13, "not a regular expression"),
        ("language: en\n\tversion: 2\n", 12, "not valid YAML"),
        ("scope: {}\n", 11, "duplicate key"),
    ],
)
def test_a_mistake_is_named_with_its_line(load, more, line, words):
    with pytest.raises(UsageError) as caught:
        load(CHARTER + more)
    assert caught.value.line == line
    assert words in str(caught.value)
    assert "charter.yaml" in str(caught.value)


@pytest.mark.parametrize("content", ["", "- a list\n", "just words\n", "scope:\n  include: []\n"])
def test_a_charter_without_rules_is_refused(load, content):
    with pytest.raises(UsageError, match="scope"):
        load(content)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_charter_saved_on_windows_is_the_same_charter(load, encoding):
    text = CHARTER.replace("Picnics", "Soirées, picnics")
    assert load(text.replace("\n", "\r\n").encode(encoding)) == load(text)


def test_weights_without_relevance_and_blank_keys_are_fine(load):
    charter = load(CHARTER + "version: 4\nweights: {density: 2, novelty: 2}\nexamples:\n").charter
    assert (charter.version, charter.weights.relevance, charter.examples) == ("4", 0, [])


def test_examples_come_from_their_file_once_it_exists(load, tmp_path):
    text = CHARTER + "examples_file: examples.jsonl\n"
    assert load(text).charter.examples == []
    (tmp_path / "examples.jsonl").write_text('{"summary": "A rota", "destination": "archive"}\n')
    assert [example.action for example in load(text).charter.examples] == ["archive"]


def test_an_amendment_keeps_the_comments(load):
    path = load(CHARTER + "thresholds:\n  admit: 0.75  # strict on purpose\n").path
    assert amend_charter(path, {"thresholds": {"admit": 0.7, "reject": 0.4}}, "Audited.") == "2"
    amended = load_charter(path).charter
    assert (amended.thresholds.reject, amended.amendments[0].change) == (0.4, "Audited.")
    assert "# What the observatory keeps." in path.read_text()
    assert "# strict on purpose" in path.read_text()


def test_no_break_spaces_before_a_value_are_spaces(load):
    rules = "rules:\n  - id: drafts\n    title: Draft\u00a01\n    action: review\n"
    pasted = load(CHARTER + rules.replace(" ", "\u00a0")).charter
    assert pasted == load(CHARTER + rules).charter
    assert pasted.rules[0].title == "Draft\u00a01"
