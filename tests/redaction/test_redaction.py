"""Every fake secret is assembled at run time, so that none stands in the repository."""

import base64
import hashlib
import json
import random
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from copydesk.records.document import Document, Segment
from copydesk.redaction.gate import redacted


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length - 1)) + "7"


def encoded(value):
    return base64.urlsafe_b64encode(json.dumps(value).encode()).decode().rstrip("=")


def document(*texts, title="Notes"):
    segments = [Segment(locator=f"p. {n}", text=text) for n, text in enumerate(texts, 1)]
    return Document(title=title, segments=segments)


AWS_KEY = "AKIA" + noise(16, string.ascii_uppercase)
GITHUB_TOKEN = "ghp_" + noise(36)
PASSWORD = noise(11)
BEGIN, END = (f"-----{word} RSA PRIVATE" + " KEY-----" for word in ("BEGIN", "END"))
KEY_LINES = [noise(64), noise(65)[:64], noise(66)[:64], noise(10) + "=="]

TOKENS = [
    ("AWS key", AWS_KEY),
    ("Azure key", "AccountKey=" + noise(86) + "=="),
    ("Google key", "AIza" + noise(35)),
    ("GitHub token", GITHUB_TOKEN),
    ("GitHub token", "github_pat_" + noise(22) + "_" + noise(59)),
    ("GitLab token", "glpat-" + noise(20)),
    ("Slack token", "xoxb-" + "1234567890-1234567890-" + noise(24)),
    ("Slack token", "https://hooks.slack.com/services/T" + f"{noise(8)}/B{noise(9)}/{noise(24)}"),
    ("Stripe key", "sk_live_" + noise(99)),
    ("OpenAI key", "sk-" + noise(20) + "T3BlbkFJ" + noise(20)),
    ("OpenAI key", "sk-proj-" + noise(50) + "_-" + noise(60)),
    ("Anthropic key", "sk-ant-" + "api03-" + noise(40) + "-" + noise(54)),
    ("Atlassian token", "ATATT3" + noise(170) + "=" + noise(8)),
    ("Hugging Face token", "hf_" + noise(34)),
    ("copydesk token", "cdk_" + noise(64, "abcdef0123")),
    ("npm token", "npm_" + noise(36)),
    ("PyPI token", "pypi-" + "AgEIcHlwaS5vcmc" + noise(80)),
    ("SendGrid key", f"SG.{noise(22)}.{noise(43)}"),
    ("Square secret", "sq0csp-" + noise(43)),
    ("Mailchimp key", noise(32, "abcdef0123") + "-us14"),
    ("Telegram token", "123456789:AA" + noise(33)),
    ("JWT", f"{encoded({'alg': 'HS256'})}.{encoded({'sub': 'crew'})}.{noise(43)}"),
]


@pytest.mark.parametrize(("kind", "token"), TOKENS, ids=[kind for kind, _ in TOKENS])
@pytest.mark.parametrize(
    "line", ["Use {}. Then go on.", "| `{}` |", "密钥是{}。", '{{"a": "\\n{}"}}']
)
def test_a_token_is_replaced_whole(kind, token, line):
    assert redacted(line.format(token)) == line.format(f"[redacted: {kind}]")


def test_a_long_token_and_many_on_one_line_are_replaced_whole():
    token = f"{encoded({'alg': 'HS256'})}.{encoded({'roles': noise(3000)})}.{noise(342)}"
    assert redacted(f"{token} end") == "[redacted: JWT] end"
    assert redacted(f"{GITHUB_TOKEN}, " * 200) == "[redacted: GitHub token], " * 200


def test_markdown_escapes_do_not_hide_a_token():
    escaped = GITHUB_TOKEN.replace("_", "\\_")
    assert redacted(f"a\\_b {escaped}\\* c") == "a\\_b [redacted: GitHub token]\\* c"


@pytest.mark.parametrize(
    ("line", "secret"),
    [
        ("password = {}", PASSWORD),
        ("password = {}", "swordfish"),
        ("password = {}", "4417" + "0923"),
        ("export DB_PASSWORD={} && run", "swordfish"),
        ("  password: {}\n  user: crew", "swordfish"),
        ('{{"password": "{}", "user": "crew"}}', "sword" + "fish"),
        ("passphrase = '{}'", "correct horse " + "battery staple"),
        ("**Password:** {}", PASSWORD),
        ("Password: {}", "Harbour" + "!Master"),
        ("Password: {}", "(" + PASSWORD),
        ("Password: {}", "$" + PASSWORD),
        ("| Password | {} |", PASSWORD),
        ("| User | Password |\n|---|---|\n| crew | see the vault |\n| mate | {} |", "swordfish"),
        ("| API key | Owner |\n|---|---|\n| `{}` | crew |", noise(24)),
        ("<password>{}</password>", "swordfish"),
        ("The password is {}.", PASSWORD),
        ("The password for the berth camera is {}.", PASSWORD),
        ("run --password {} now", PASSWORD),
        ("Server=db;Pwd={};Database=ferry", PASSWORD),
        ("postgres://crew:{}@db.example.org/ferry", "swordfish"),
        ("redis://:{}@cache:6379", "p@" + PASSWORD),
        ("aws_secret_access_key = {}", noise(20) + "/" + noise(19)),
        ("api_key: {}", noise(32, "abcdef0123")),
        ("https://example.org/a?token={}&page=2", noise(30)),
        ("Authorization: Bearer {}", noise(40)),
    ],
)
def test_a_secret_is_known_by_its_context(line, secret):
    kinds = "password", "secret", "access token"
    assert redacted(line.format(secret)) in [line.format(f"[redacted: {k}]") for k in kinds]


@pytest.mark.parametrize(
    "text",
    [
        f"sha256: {hashlib.sha256(b'ramp').hexdigest()} at {hashlib.sha1(b'ramp').hexdigest()}",
        "Request 123e4567-e89b-12d3-a456-426614174000, issue key: FERRY-12345678",
        "Change your password: open the settings. The password is stored as a hash.",
        "Password: required\nThe password is SHA256 hashed, and the password is 12-character.",
        "The password policy is ISO27001 compliant. The password for guests is reset daily.",
        "| Password | The user's password | Token | string |",
        'password = os.environ["DB_PASSWORD"]\nself.password = password\npassword = getpass()',
        "password=${DB_PASSWORD} password=$PASSWORD password: <your password> password=********",
        'password = "{{ vault_password }}"\npassword: null\nif password == expected:',
        "postgres://user:password@host/db https://example.org:8080/a@b ssh://git@example.org",
        "PWD=/home/crew/ferry2 max_tokens = 4096 nextPageToken=CAEaAggD1234abcd5678",
        "The task-scheduler-for-the-north-ramp-and-the-south-ramp and ASIAPACIFICOPERATIONS.",
        "data:image/png;base64," + noise(40) + AWS_KEY + noise(41),
        f"A key file starts with {BEGIN} and ends with {END}.",
        "Basic authentication/authorization is covered. ghp_" + "x" * 36,
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redacted(text) == text


@pytest.mark.parametrize("joint", ["\n", " ", "", "\\n", "\n> ", "\r\n", "\n\n"])
@pytest.mark.parametrize("ending", [[END], []], ids=["whole", "cut short"])
def test_a_private_key_goes_however_its_lines_are_joined(joint, ending):
    text = f"Before.\n{joint.join([BEGIN, *KEY_LINES, *ending])}\n\nAfter it."
    assert redacted(text) == "Before.\n[redacted: private key]\n\nAfter it."


def test_a_private_key_goes_from_both_pages_that_it_spans():
    first, second = "\n".join([BEGIN, *KEY_LINES[:2]]), "\n".join([*KEY_LINES[2:], END])
    clean = redacted(document("Intro.", f"Before. {first}", f"{second} After."))
    texts = ["Intro.", "Before. [redacted: private key]", "[redacted: private key] After."]
    assert [segment.text for segment in clean.segments] == texts
    assert "(private key) at p. 2, p. 3" in clean.warnings[0]


def test_titles_locators_and_warnings_are_redacted_even_where_they_cut_a_secret():
    segment = Segment(locator=f"§ Token {GITHUB_TOKEN[:20]}…", text=f"# Token {GITHUB_TOKEN}")
    dirty = Document(title=f"Key {AWS_KEY}", segments=[segment], warnings=[f"odd: {AWS_KEY}"])
    stored = redacted(dirty).model_dump_json()
    assert AWS_KEY[4:] not in stored and GITHUB_TOKEN[4:20] not in stored


def test_a_password_is_also_removed_where_it_recurs():
    dirty = document(f"password: {PASSWORD}", f"Type {PASSWORD} twice.", title=f"On {PASSWORD}")
    assert PASSWORD not in redacted(dirty).model_dump_json()


def test_a_clean_document_is_returned_as_it_is():
    clean = document("Hoses are inspected every 90 days.")
    assert redacted(clean) is clean


PIECES = [AWS_KEY, GITHUB_TOKEN, f"password={PASSWORD}", "ramp", "İ", "\\_", "a\\", "", "token:"]


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=6).map(" ".join), max_size=4))
def test_no_secret_survives_and_redacting_twice_changes_nothing(texts):
    clean = redacted(document(*texts))
    assert not any(secret in clean.markdown for secret in (AWS_KEY, GITHUB_TOKEN, PASSWORD))
    assert clean.markdown.count("ramp") == " ".join(texts).count("ramp")
    assert redacted(clean) == clean
