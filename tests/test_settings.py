import re

import pytest

from copydesk import UsageError
from copydesk.settings import load_settings
from copydesk.wiki.store.catalog import template

CRON = 'cron = "0 2 * * *"\n'


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "copydesk.toml").write_bytes(text.encode(encoding))
        return load_settings(tmp_path / "copydesk.toml")

    return load


def test_a_flag_beats_a_variable_which_beats_the_file(load, monkeypatch):
    text = '[models]\nlight = "a"\nstrong = "b"\nconcurrency = 3\ntimeout = 9\n'
    monkeypatch.setenv("WIKI_LIGHTWEIGHT_MODEL", "c")
    monkeypatch.setenv("WIKI_MODEL", "d")
    monkeypatch.setenv("COPYDESK_MODELS__TIMEOUT", "5")
    models = load(text).with_flags({"models": {"light": None, "strong": "e"}}).models
    assert (models.light, models.strong, models.concurrency, models.timeout) == ("c", "e", 3, 5)


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ('engine = "auto"\n\n[models]\n# light = "x"\nligth = "x"\n', 5, "did you mean 'light'"),
        ("[fetch]\ntimeout = 1\n[models]\ntimeout = -1\n", 4, "greater than 0"),
        ('\nengine = "dask"\n', 2, "'auto', 'inline' or 'prefect'"),
        ("[models]\nlight = gpt\n", 2, "not valid TOML"),
    ],
)
def test_a_mistake_is_named_with_its_line(load, text, line, words):
    with pytest.raises(UsageError) as caught:
        load(text)
    assert caught.value.line == line
    assert words in str(caught.value)


def test_a_bad_variable_is_named(load, monkeypatch):
    monkeypatch.setenv("COPYDESK_FETCH__TIMEOUT", "soon")
    with pytest.raises(UsageError, match="COPYDESK_FETCH__TIMEOUT"):
        load("")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_settings_saved_on_windows_are_the_same(load, encoding):
    text = '# Réglages du modèle\r\n[models]\r\nembedding = "modèles/léger"\r\n'
    assert load(text, encoding).models.embedding == "modèles/léger"


def test_a_no_break_space_is_a_space_except_within_quotes(load):
    text = "# Don't edit\n [jira] \n[build]\n exclude = [ 'a~b', \"c~\\\"~d\", '''e'~f''' ] # ok\n"
    settings = load(text.replace(" ", "\u00a0").replace("~", "\u00a0"))
    assert settings.build.exclude == ["a\u00a0b", 'c\u00a0"\u00a0d', "e'\u00a0f"]


def test_every_example_in_the_template_is_a_real_setting(load):
    lines = template("copydesk.toml").split("\n")
    enabled = [re.sub(r"^# (?=\[|\w+ = )", "", line) for line in lines]
    settings = load("\n".join(enabled))
    assert settings.readers.prefer == ["pdfplumber"]
    assert list(settings.with_flags({}).schedules) == ["nightly", "inbox", "lint"]


@pytest.mark.parametrize(
    ("keys", "line", "words"),
    [
        ('lint = true\ncron = "0 25 * * *"', 7, "bad hour; write minute, hour"),
        ('lint = true\ncron = "0 0 2 * * *"', 7, "five fields"),
        ('lint = true\ncron = "0 2 30 2 *"', 7, "bad day-of-month"),
        ("lint = true", 5, "cron is missing"),
        (f'{CRON}lint = true\ntimezone = "madrid"', 8, "did you mean 'Europe/Madrid'"),
        (f'{CRON}lint = true\ntimezone = "../+02:00"', 8, "use an IANA name"),
        (f'{CRON}lint = true\ntimezone = "Europe"', 8, "no time zone"),
        (CRON, 5, "has no job"),
        (f'{CRON}jira = "x"\nsources = ["a"]', 5, "has jira and sources"),
        (f'{CRON}jira = " "', 5, "jira is blank"),
        (f"{CRON}sources = []", 5, "sources is empty"),
        (f'{CRON}sources = "inbox"', 7, "valid list"),
        (f'{CRON}sources = ["a"]\nreconcile = true', 5, "reconcile does not go with sources"),
        (f"{CRON}lint = true\nmax_cost = 1", 5, "max_cost does not go with lint"),
        (f"{CRON}lint = true\nretry = 1", 8, "did you mean 'retries'"),
        (f'{CRON}lint = true\n[schedules."a/b"]\n{CRON}lint = true', 8, "a/b: name it with"),
    ],
)
def test_a_bad_schedule_is_named_with_its_line_and_a_remedy(load, keys, line, words):
    with pytest.raises(UsageError) as caught:
        load(f"[schedules.good]\n{CRON}lint = true\n\n[schedules.bad]\n{keys}\n")
    assert caught.value.line == line
    assert words in str(caught.value)


@pytest.mark.parametrize(
    ("light", "strong", "roles"),
    [
        (None, None, ("embedded", "embedded", "embedded")),
        ("a", None, ("a", None, "a")),
        (None, "b", ("embedded", "b", "b")),
        ("a", "embedded", ("a", "embedded", "a")),
    ],
)
def test_the_strongest_named_model_drafts(load, light, strong, roles):
    models = load("").with_flags({"models": {"light": light, "strong": strong}}).models
    assert tuple(models.roles[role] for role in ("light", "strong", "draft")) == roles


ENVIRONMENTS = """\
[models]
timeout = 9
retries = 1
[env.dev.models]
timeout = 5
[env.prod]
engine = "inline"
"""


def test_an_environment_overlays_the_file_and_yields_to_a_variable(load, monkeypatch):
    assert load(ENVIRONMENTS).environment is None
    assert load(f'environment = "prod"\n{ENVIRONMENTS}').engine == "inline"
    monkeypatch.setenv("WIKI_ENV", "dev")
    settings = load(f'environment = "prod"\n{ENVIRONMENTS}')
    assert (settings.engine, settings.models.timeout, settings.models.retries) == ("auto", 5, 1)
    monkeypatch.setenv("COPYDESK_MODELS__TIMEOUT", "2")
    assert load(ENVIRONMENTS).models.timeout == 2
    monkeypatch.setenv("COPYDESK_ENVIRONMENT", "prod")
    assert load(ENVIRONMENTS).environment == "prod"


def test_an_unknown_environment_is_refused_unless_it_may_be_wikitoolkits(load, monkeypatch):
    monkeypatch.setenv("WIKI_ENV", "local")
    assert load(ENVIRONMENTS).environment is None
    monkeypatch.setenv("WIKI_ENV", "prd")
    assert load("").environment is None
    with pytest.raises(UsageError, match="did you mean 'prod'"):
        load(ENVIRONMENTS)


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ("[env.test.models]\ntimout = 1", "did you mean 'timeout'"),
        ("[env.test.engine]\nx = 1", "'auto', 'inline' or 'prefect'"),
        ('[env.test.server]\ntoken = "hunter2"', "holds a secret"),
        ('[env.test.dask]\nscheduler = "tcp://me:hunter2@host"', "holds a secret"),
        ('[env.test.server]\nurl = "wiki.example.org"', "looks like https://"),
        ('[env.test]\nenvironment = "dev"', "cannot choose another"),
    ],
)
def test_a_mistake_in_an_environment_is_named_even_if_it_is_not_in_force(load, table, words):
    with pytest.raises(UsageError, match=r"line [89]: in \[env.test\]") as caught:
        load(ENVIRONMENTS + table)
    assert words in str(caught.value) and "hunter2" not in str(caught.value)


@pytest.mark.parametrize("words", ["--env dev status", "status --env dev"])
def test_status_names_the_environment_of_the_flag(room, words):
    (room.root / "copydesk.toml").write_text(ENVIRONMENTS)
    assert "environment dev" in room.run(*words.split(), env={"COPYDESK_ENVIRONMENT": "prod"})[0]
