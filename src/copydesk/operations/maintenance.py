"""Check the wiki, mend it, and rebuild its index."""

from functools import partial

from copydesk.job import Job
from copydesk.records.reports import Finding
from copydesk.wiki.lint import lint
from copydesk.wiki.lint_cache import drop_cache
from copydesk.wiki.repair import rebuild_index, repair_pages

_EMBEDDED_PER_LINT = 300  # passages


def check_wiki(job: Job, *, fix: bool) -> list[Finding]:
    if job.ledger.database.path is None:
        return []
    job.wiki.sync(thorough=True)
    job.embed_new_passages(_EMBEDDED_PER_LINT)  # before the lock, under which no model runs
    with job.wiki.locked():  # or a commit under way would show as drift
        job.wiki.sync(thorough=True)
        findings = lint(job.wiki)
        if not fix or not findings:
            return findings
        if any(found.rule == "index-drift" and found.severity == "error" for found in findings):
            rebuild_index(job.wiki)
        job.wiki.commit(
            job.run, "fix", "what lint could mend", partial(repair_pages, findings=findings)
        )
        job.ledger.database.set_meta("index_parts", "{}")  # so that every part is compared
        job.publish(embed=False)
        left = lint(job.wiki)
    return left + [
        found.model_copy(update={"fixed": True}) for found in findings if found not in left
    ]


def reindex(job: Job) -> None:
    drop_cache(job.layout)
    rebuild_index(job.wiki)
    job.publish()
