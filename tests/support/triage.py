"""Small documents and charters for the tests of triage."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from copydesk.models.chat import Chat
from copydesk.models.embedding import Embedder
from copydesk.records.charter import Charter
from copydesk.records.document import Document, Segment
from copydesk.settings import ModelSettings
from copydesk.triage.cascade import Cascade
from copydesk.triage.judge import Case
from copydesk.triage.profile import build_profiles

SCOPE = {
    "include": [
        {"id": "hives", "description": "Keeping honey bees: hive inspections, queens and swarms."},
        {"id": "health", "description": "Diseases and pests of bees, with their treatment."},
    ],
    "exclude": [{"id": "social", "description": "Dinners, quizzes and small talk."}],
}
SWARM = (
    "Swarm control",
    "Inspect every hive each 7 days from April to June. Where the bees have built queen cells, "
    "move the old queen to a new brood box with three frames. Leave one open cell in the old hive. "
    "Feed both colonies with thin syrup until the foundation is drawn. Never split a weak colony.",
)
VARROA = (
    "Treating varroa",
    "The varroa mite is a pest that spreads disease among honey bees. Count the mites that fall on "
    "the tray, and begin treatment with oxalic acid when the colony has no brood.",
)
DINNER = (
    "Dinner on Thursday",
    "Who fancies a curry on Thursday? There is a pub quiz afterwards, so bring a friend!",
)
UNRELATED = [
    ("Bond yields", "Ten-year yields rose after the central bank signalled higher rates."),
    ("Match report", "The home side won two to one after a late penalty."),
    ("The fall of Rome", "The western empire ended when its last emperor was deposed."),
    (
        "Tuning a guitar",
        "Tune the lowest string first, then match each next one at the fifth fret.",
    ),
]

_cache = TemporaryDirectory()


@cache
def embedder():
    return Embedder(ModelSettings().embedding, Path(_cache.name))


def charter(**keys):
    return Charter(**{"scope": SCOPE} | keys)


def document(title, text, date=None):
    segment = Segment(locator="text", text=f"# {title}\n\n{text}")
    return Document(title=title, segments=[segment], date=date)


def case(title, text, source_id=None, date=None, embedded=True):
    whole = document(title, text, date)
    (profile,) = build_profiles([whole], embedder() if embedded else None)
    return Case(source_id or title, profile, lambda: whole)


def decided(known, action, by_person=True):
    return replace(known, decided=action, by_person=by_person)


def judge(cases, history=(), rules=None, embedded=True, advance=lambda: None, **models):
    settings = ModelSettings(retries=0, **models)
    with TemporaryDirectory() as replies:
        model = embedder() if embedded else None
        cascade = Cascade(rules or charter(), settings, model, Chat(settings, Path(replies)))
        return cascade.judge(cases, history, advance)


def outcome(verdict):
    return verdict.action, verdict.needs_review
