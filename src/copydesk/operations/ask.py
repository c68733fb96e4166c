"""Answer a question from this wiki and its namespaces."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack
from functools import cache, partial

from copydesk.answering.citing import cited
from copydesk.answering.excerpts import Excerpt, Group, groups_of
from copydesk.answering.fitting import GOES_ON, fit
from copydesk.answering.ranking import READ, Ranking, rank
from copydesk.checking.sensitive import is_sensitive
from copydesk.errors import DocumentError, UsageError
from copydesk.job import Job
from copydesk.operations.query import Library
from copydesk.prose.escaping import printable
from copydesk.prose.words import count_words, words
from copydesk.records.answers import Answer, NearPage
from copydesk.records.charter import Charter
from copydesk.records.charter_file import load_charter
from copydesk.records.layout import Layout
from copydesk.redaction.gate import redacted
from copydesk.search.across_wikis import Shelf, pooled_passages
from copydesk.search.hybrid import Search
from copydesk.settings import EMBEDDED
from copydesk.wiki.store.wiki import now

LONGEST_QUESTION = 2000  # characters
_FEWEST_WORDS = 10  # of an answer
_OFFERED = 12  # passages, to a chat model
_NEAREST = 3
_SHORTEST_KEPT = 3  # words; fewer are a search, not a question


class Asking:
    """One question. After `answer`, `shown` holds the excerpts that the answer is made of."""

    def __init__(self, job: Job, question: str, *, model: str | None, max_words: int) -> None:
        """Raises `UsageError` for a question or a limit that will not do."""
        question = " ".join(printable(question).split())
        if not words(question):
            raise UsageError("the question has no words; ask one, such as 'How do I deploy?'")
        if len(question) > LONGEST_QUESTION:
            raise UsageError(
                f"the question has {len(question):,} characters; ask it in {LONGEST_QUESTION:,}"
                " or fewer"
            )
        if max_words < _FEWEST_WORDS:
            raise UsageError(f"an answer needs room for {_FEWEST_WORDS} words or more")
        self.question = question
        self.shown: list[Excerpt] = []
        self._job = job
        self._max_words = max_words
        named = model or next(reversed(job.settings.models.chat_models), None)
        self._model = None if named == EMBEDDED else named
        self._notes: list[str] = []

    def answer(
        self, searching: AbstractContextManager[tuple[Job, Search]], ns: str | None
    ) -> Answer:
        """The search is given back before any chat model is called."""
        with ExitStack() as opened:
            with searching as (job, search):
                shelves = opened.enter_context(Library(job).shelves(search, ns))
                found = pooled_passages(shelves, self.question, READ, job.embedder, job.warn)
                ranking = rank(found, self.question, job.settings.models, job.warn)
                self._job.run.outcome.warnings += job.run.outcome.warnings
            written = self._written(ranking, self._model) if self._model and found else None
            answer = written if written and written.model else self._of_passages(ranking)
        answer.notes = self._notes
        answer.cost = written.cost if written else answer.cost
        self._keep_count(answer)
        return answer

    def _of_passages(self, ranking: Ranking) -> Answer:
        if not ranking.answering:
            return _declined(ranking)
        best = ranking.matches[0]
        groups = groups_of(ranking.matches[: ranking.answering], ranking.matches)
        self.shown = fit(groups, self._max_words, best.rarity, best.language)
        if any(excerpt.markdown.endswith(GOES_ON) for excerpt in self.shown):
            self._notes.append(f"A passage is cut short to fit {self._max_words} words.")
        return self._of_shown() if self.shown else _declined(ranking)

    def _of_shown(self) -> Answer:
        text, citations = cited(self.shown)
        return Answer(answered=True, text=text, citations=citations)

    def _written(self, ranking: Ranking, model: str) -> Answer | None:
        """One with no `model` tells only what the attempt cost."""
        from copydesk.answering.writing import within, write
        from copydesk.models.chat import Chat

        groups = groups_of(ranking.matches[:_OFFERED], ranking.matches)
        charter_of = cache(partial(_charter_of, self._job))
        allowed = [g for g in groups if not any(_stays_local(x, charter_of(x.shelf)) for x in g)]
        if not allowed or _is_held_back(groups, allowed, ranking):
            why = "from a server" if groups and groups[0][0].shelf.is_remote else "sensitive"
            self._notes.append(f"The best passage is {why}, so no chat model was asked.")
            return None
        chat = Chat(self._job.settings.models, None)
        chat.note = self._job.monitor.note
        answer = Answer(answered=False, text="")
        try:
            written = write(chat, model, self.question, allowed, self._max_words)
        except DocumentError as error:
            self._job.warn(f"{error.message}; the answer is made of passages instead")
            self._notes.append(f"{model} gave no answer, so this one is made of passages.")
            return answer.model_copy(update={"cost": chat.cost()})
        self._notes += (f"A sentence was left out: {cause}." for cause in written.left_out)
        self.shown = within(written.sentences, self._max_words)
        if self.shown:
            answer = self._of_shown().model_copy(update={"model": model})
            if len(self.shown) < len(written.sentences):
                self._notes.append(f"The answer is cut short to fit {self._max_words} words.")
        elif written.sentences or written.left_out:
            self._notes.append(f"Nothing by {model} could be kept, so this is made of passages.")
        else:
            answer = _declined(ranking).model_copy(update={"model": model})
        return answer.model_copy(update={"cost": chat.cost()})

    def _keep_count(self, answer: Answer) -> None:
        questions, question = self._job.ledger.questions, self.question
        if not self._job.settings.wiki.keep_questions:
            questions.forget_all()
        elif answer.answered:
            questions.note_answered(question)
        elif count_words(question) >= _SHORTEST_KEPT:
            questions.note_declined(redacted(question), now())


def _is_held_back(groups: Sequence[Group], allowed: Sequence[Group], ranking: Ranking) -> bool:
    return bool(ranking.answering) and allowed[0] is not groups[0]


def _declined(ranking: Ranking) -> Answer:
    titles = {match.shelf.prefix + match.passage.page: match.passage.title for match in ranking[0]}
    nearest = [NearPage(page=page, title=title) for page, title in titles.items()][:_NEAREST]
    text = "The wiki does not say."
    if nearest:
        text += f" The nearest pages: {', '.join(near.page for near in nearest)}."
    return Answer(answered=False, text=text, nearest=nearest)


def _charter_of(job: Job, shelf: Shelf) -> list[Charter]:
    """This project's, and that of the project that the shelf belongs to."""
    paths = {job.charter_path, Layout(shelf.folder.root.parent).charter}
    return [load_charter(path).charter for path in paths if path.is_file()]


def _stays_local(excerpt: Excerpt, charters: Sequence[Charter]) -> bool:
    """Whether it is sensitive, or of a sensitive source, or a person's edit of such a one."""
    if excerpt.shelf.is_remote:  # only its server could tell
        return True
    ledger, passage = excerpt.shelf.ledger, excerpt.passage
    row = ledger.pages.get(passage.page)
    if row and row.source_id:
        sources = {row.source_id}
    else:
        lines = ledger.fulltext.statements_on(passage.page)
        sources = {line.source_id for line in lines if line.source_id and line.edited}
    return any(charter.sensitive_pattern_in(passage.in_context) for charter in charters) or any(
        is_sensitive(ledger, charter, source_id)
        for source_id in sources
        for charter in (None, *charters)
    )
