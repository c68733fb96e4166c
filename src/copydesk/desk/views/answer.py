"""An answer whose citations lead to their passages."""

import re
from typing import NamedTuple

from markupsafe import Markup

from copydesk.desk.desk import Desk
from copydesk.desk.views.markdown import render_source
from copydesk.desk.views.search_results import passage_url
from copydesk.errors import UsageError
from copydesk.job import Job
from copydesk.records.answers import Answer
from copydesk.records.namespaces import LOCAL

_MARK = re.compile(r"<code>.*?</code>|<a .*?</a>|(?<![\w\]])\[(\d+)\]", re.DOTALL)


class ShownAnswer(NamedTuple):
    answer: Answer
    body: Markup
    urls: list[str]  # of its citations
    writer: str | None  # the chat model that could write it


def shown_answer(
    desk: Desk, job: Job, question: str, model: str | None, *, save: bool = False
) -> ShownAnswer | None:
    """None, with a warning, for a question that cannot be asked."""
    try:
        answer = desk.workspace.ask(job, question, ns=LOCAL, model=model, save=save)
    except UsageError as refusal:
        job.run.outcome.warnings.append(str(refusal))
        return None
    urls = [
        passage_url(c.page, c.locator, c.quote if c.source_uri else "", question)
        for c in answer.citations
    ]

    def linked(found: re.Match[str]) -> str:
        number = int(found[1] or 0)
        if not 0 < number <= len(urls):
            return found[0]
        return Markup('<a class="mark" href="{}">[{}]</a>').format(urls[number - 1], number)

    body = Markup(_MARK.sub(linked, str(render_source([("", answer.text)]))))
    return ShownAnswer(answer, body, urls, next(reversed(job.settings.models.chat_models), None))
