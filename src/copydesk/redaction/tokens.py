"""Where credentials stand in a text.

Token formats come from detect-secrets; those that it lacks are added here. A pattern runs only
near one of its rule's hints, so most documents never even import the library.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module

from copydesk.records.servers import TOKEN_PREFIX
from copydesk.redaction.passwords import find_passwords


@dataclass(frozen=True)
class Finding:
    start: int
    end: int
    kind: str


@dataclass(frozen=True)
class _Rule:
    kind: str
    hints: str  # words, one of which any match holds, in lower case
    detector: str = ""  # a class in detect_secrets.plugins
    pattern: str = ""
    needs: str = ""  # a pattern that any match holds, where a hint is common, as "aws" is in "laws"

    @cached_property
    def patterns(self) -> list[re.Pattern[str]]:
        found = [re.compile(self.pattern)] if self.pattern else []
        if self.detector:
            module, _, name = self.detector.partition(".")
            found += getattr(import_module(f"detect_secrets.plugins.{module}"), name).denylist
        return found


_RULES = (
    _Rule(
        "AWS key",
        "akia asia abia acca a3t aws",
        "aws.AWSKeyDetector",
        needs=r"A(?:3T|BIA|CCA|KIA|SIA)[A-Z0-9]{16}|['\"][\w/+]{40}",
    ),
    _Rule(
        "Azure key",
        "accountkey= sharedaccesskey= sig=",
        "azure_storage_key.AzureStorageKeyDetector",
        r"(?<=SharedAccessKey=)[\w+/]{30,}=*|(?<=[?&;]sig=)[\w%+/]{40,}(?:%3[Dd]|=)",
    ),
    _Rule(
        "Google key",
        "aiza gocspx- ya29.",
        pattern=r"AIza[\w-]{35}|GOCSPX-[\w-]{28}|ya29\.[\w.-]{30,}",
    ),
    _Rule(
        "GitHub token",
        "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_",
        "github_token.GitHubTokenDetector",
        r"github_pat_\w{40,}",
    ),
    _Rule(
        "GitLab token",
        "glpat- gldt- glft- glsoat- glrt- gr1348941 glcbt- glimt- glptt- glagent- gloas-",
        "gitlab_token.GitLabTokenDetector",
    ),
    _Rule("Slack token", "xox xapp- hooks.slack", "slack.SlackDetector", r"xapp-\d-[\w-]{30,}"),
    _Rule(
        "Stripe key",
        "k_live_ k_test_ whsec_",
        "stripe.StripeDetector",
        r"[rs]k_test_\w{24}|whsec_\w{32}",
    ),
    _Rule("Anthropic key", "sk-ant-", pattern=r"sk-ant-[a-z]+\d\d-[\w-]{20,}"),
    _Rule(
        "OpenAI key",
        "sk-",
        "openai.OpenAIDetector",
        r"sk-(?:proj|svcacct|admin|or-v1)-[\w-]{32,}|sk-[A-Za-z0-9]{32,}",
        needs=r"sk-[\w-]{32}",
    ),
    _Rule(
        "Atlassian token", "atatt atctt atbb", pattern=r"AT[AC]TT3[\w=-]{40,}|ATBB[A-Za-z0-9]{28,}"
    ),
    _Rule("Hugging Face token", "hf_", pattern=r"hf_[A-Za-z0-9]{34}"),
    _Rule("copydesk token", TOKEN_PREFIX, pattern=TOKEN_PREFIX + "[0-9a-f]{64}"),
    _Rule("npm token", "npm_", pattern=r"npm_[A-Za-z0-9]{36}"),
    _Rule("PyPI token", "pypi-age", "pypi_token.PypiTokenDetector"),
    # Spelt out, or each "msg." in a program would import the library.
    _Rule("SendGrid key", "sg.", pattern=r"SG\.[\w-]{22}\.[\w-]{43}"),
    _Rule("Square secret", "sq0csp-", "square_oauth.SquareOAuthDetector"),
    _Rule("Mailchimp key", "-us1 -us2 mailchimp", "mailchimp.MailchimpDetector"),
    _Rule("Telegram token", ":aa", "telegram_token.TelegramBotTokenDetector", needs=r"\d{8}:"),
    _Rule("Discord token", "discord", "discord.DiscordBotTokenDetector"),
    _Rule("JWT", "eyj", pattern=r"eyJ[\w=-]{8,}\.[\w=-]{8,}(?:\.[\w=-]+){0,3}"),
)

_REACH = 300  # characters from a hint, within which any token shows its format
_REST_OF_TOKEN = re.compile(r"(?:[\w-]*[A-Za-z0-9])?", re.ASCII)
_GLUED_ON = re.compile(r"(?<=[A-Za-z0-9])(?<!\\[nrt])(?<!%[0-9A-F]{2})")
_BLANKED_OUT = re.compile(r"[xX]{12}")

_DASHES = r"[-–—]{0,5}"
_KEY_LABEL = r"\s(?:[A-Z0-9]+\s){0,2}PRIVATE\sKEY(?:\sBLOCK)?"
_KEY_BEGIN = re.compile(rf"{_DASHES} ?BEGIN{_KEY_LABEL} ?{_DASHES}|Private-Lines: \d+")
_KEY_END = re.compile(rf"END{_KEY_LABEL}(?: ?[-–—]{{1,5}})?|Private-MAC: \w+")
_KEY_LINE = re.compile(r"[A-Za-z0-9+/]{24,}")
# What stands between the lines of a key that was pasted into JSON, a quotation or a table.
_KEY_BREAK = r"(?:[\s>|\"',]|\\[nr]|<br>)+"
_KEY_LINES = re.compile(
    rf"[A-Za-z0-9+/=]+(?:{_KEY_BREAK}(?:[A-Za-z0-9+/]{{16,}}=*|[A-Za-z0-9+/]+=+))*"
)
_LONGEST_KEY_HEADER, _LONGEST_KEY = 400, 20_000


def find_credentials(text: str) -> list[Finding]:
    # Lower-casing keeps every position except at a dotted capital I.
    lowered = text.replace("İ", "I").lower()
    passwords = [Finding(*found) for found in find_passwords(text, lowered)]
    return merged([*_private_keys(text), *_tokens(text, lowered), *passwords])


def merged(findings: list[Finding]) -> list[Finding]:
    """In order, with those that overlap joined. The first one names the kind."""
    apart: list[Finding] = []
    for found in sorted(findings, key=lambda found: found.start):
        if apart and found.start < apart[-1].end:
            apart[-1] = Finding(apart[-1].start, max(apart[-1].end, found.end), apart[-1].kind)
        else:
            apart.append(found)
    return apart


def _tokens(text: str, lowered: str) -> Iterator[Finding]:
    for rule in _RULES:
        for hint in rule.hints.split():
            searched = 0
            while (at := lowered.find(hint, searched)) >= 0:
                found = list(_tokens_near(text, at, rule))
                yield from found
                searched = max([at + _REACH, *(token.end for token in found)])


def _tokens_near(text: str, at: int, rule: _Rule) -> Iterator[Finding]:
    """Searches a short stretch, since some patterns take quadratic time on a long line."""
    if not re.search(rule.needs, text[max(at - _REACH, 0) : at + 2 * _REACH]):
        return
    for pattern in rule.patterns:
        for start in pattern.finditer(text, max(at - _REACH, 0), at + 2 * _REACH):
            whole = pattern.match(text, start.start())
            if whole and (found := _token(whole, rule.kind)):
                yield found


def _token(match: re.Match[str], kind: str) -> Finding | None:
    text = match.string
    # Some patterns capture the secret within its context; others capture only a prefix.
    start, end = match.span(1 if match.lastindex and len(match[1]) > 20 else 0)
    if _GLUED_ON.match(text, start) or _BLANKED_OUT.search(text, start, end):
        return None
    rest = _REST_OF_TOKEN.match(text, end)
    longer = rest.end() if rest else end
    if longer > end and text[start:longer].isalpha():  # a long word that starts as a key does
        return None
    return Finding(start, longer, kind)


def _private_keys(text: str) -> Iterator[Finding]:
    if "PRIVATE" not in text and "Private-Lines" not in text:
        return
    begins = list(_KEY_BEGIN.finditer(text))
    limits = [begin.start() for begin in begins[1:]] + [len(text)]
    for begin, limit in zip(begins, limits, strict=False):
        end = _KEY_END.search(text, begin.end(), min(limit, begin.end() + _LONGEST_KEY))
        header_limit = min(end.start() if end else limit, begin.end() + _LONGEST_KEY_HEADER)
        first_line = _KEY_LINE.search(text, begin.end(), header_limit)
        if first_line is None:  # prose that only names the markers
            continue
        last = end or _KEY_LINES.match(text, first_line.start()) or first_line
        yield Finding(begin.start(), last.end(), "private key")
