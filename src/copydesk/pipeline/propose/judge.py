"""Put documents before the cascade, with what the ledger knows besides."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from copydesk.errors import EmbeddingUnavailable
from copydesk.job import Job, batches
from copydesk.ledger.sources import STATE_AFTER, SourceRow
from copydesk.models.chat import Chat
from copydesk.models.embedding import Embedder
from copydesk.pipeline.propose.candidate import Candidate, file_name, yardstick
from copydesk.pipeline.propose.look_back import earlier_sources
from copydesk.pipeline.propose.on_cluster import profile_on
from copydesk.pipeline.propose.tier_task import TierTask
from copydesk.records.charter import Charter
from copydesk.records.document import Failure
from copydesk.records.verdict import Verdict
from copydesk.triage.cascade import Cascade
from copydesk.triage.judge import Case
from copydesk.triage.profile import PROFILE_VERSION, Profile, build_profiles

_ACTIONS = {state: action for action, state in STATE_AFTER.items()}


def judge_lines(job: Job, lines: Sequence[Candidate], charter: Charter, chat: Chat) -> bool:
    """Fill in each line's proposal. False if that had to be done with no embedding model."""
    wanted = [line.source.version or 0 for line in lines]
    embedder: Embedder | None = job.embedder
    try:
        earlier, profiles = _look_back(job, lines, embedder)
    except EmbeddingUnavailable as error:
        job.warn(f"{error}; going on with word matching alone, which admits nothing unattended")
        embedder = None
        earlier, profiles = _look_back(job, lines, None)

    models, checks = job.settings.models, {}
    if models.checks_embedded_tier:
        checks = job.ledger.proposals.strong_verdicts(yardstick(charter, models))

    def case(source: SourceRow, version: int, *, decided: bool) -> Case:
        load, standing = partial(job.ledger.sources.document, version), source.standing
        known = Case(source.id, profiles[version], load, checked=checks.get(version))
        if not decided or standing.state is None:
            return known
        action = _ACTIONS[standing.state]
        return replace(
            known, decided=action, by_person=standing.by_person, note=standing.note or ""
        )

    cases = [
        case(line.source, version, decided=False)
        for line, version in zip(lines, wanted, strict=True)
    ]
    # A pattern may be newer than a decision, whose document a chat model would see as an example.
    history = [
        case(source, version, decided=True)
        for source, version in earlier
        if charter.sensitive_pattern_in(profiles[version].digest) is None
    ]
    cascade = Cascade(charter, models, embedder, chat, partial(TierTask, job))
    with job.monitor.stage("Judging", len(cases)) as advance:
        verdicts = cascade.judge(cases, history, advance)
    for line, verdict in zip(lines, verdicts, strict=True):
        if isinstance(verdict, Failure):
            line.fail(verdict)
        else:
            _take_verdict(job, line, verdict)
    return embedder is not None


def _look_back(
    job: Job, lines: Sequence[Candidate], embedder: Embedder | None
) -> tuple[list[tuple[SourceRow, int]], dict[int, Profile]]:
    """The earlier sources with a version of each, and the profiles of those and of the lines."""
    in_run = {line.source.id for line in lines}
    profiles = _profiles(job, [line.source.version or 0 for line in lines], embedder)
    earlier = [
        (source, version)
        for source in earlier_sources(job, list(profiles.values()))
        if (version := _version_to_learn_from(source, in_run))
        and job.ledger.sources.has_text(version)
    ]
    return earlier, profiles | _profiles(job, [version for _, version in earlier], embedder)


def _version_to_learn_from(source: SourceRow, in_run: set[str]) -> int | None:
    standing = source.standing
    if standing.sensitive or standing.duplicate:
        return None
    if standing.held_version or standing.by_person:
        return standing.held_version or standing.decided_version
    return None if source.id in in_run else source.version


def _profiles(job: Job, versions: list[int], embedder: Embedder | None) -> dict[int, Profile]:
    sources = job.ledger.sources
    basis = f"{PROFILE_VERSION} {embedder.name if embedder else ''}"
    profiles = {
        number: Profile.from_bytes(data) for number, data in sources.profiles(versions, basis)
    }

    def build(batch: Sequence[int], advance: Callable[[], None]) -> None:
        done = list(islice(built, len(batch)))
        with job.ledger.transaction():
            for version, profile in zip(batch, done, strict=True):
                sources.set_profile(version, basis, profile.to_bytes())
                profiles[version] = profile
                advance()
        job.task_log.count("documents embedded", len(batch))

    missing = [version for version in dict.fromkeys(versions) if version not in profiles]
    if not missing:
        return profiles
    built = _built(job, missing, embedder)
    with job.monitor.stage("Embedding", len(missing)) as advance:
        for batch in batches(missing):
            job.task("embed", partial(build, batch, advance))
    return profiles


def _built(job: Job, versions: Sequence[int], embedder: Embedder | None) -> Iterator[Profile]:
    if job.cluster:
        yield from profile_on(job.cluster, job, versions, embedder)
        return
    for batch in batches(versions):
        yield from build_profiles([job.ledger.sources.document(v) for v in batch], embedder)


def _take_verdict(job: Job, line: Candidate, verdict: Verdict) -> None:
    document = job.ledger.sources.document(line.source.version)
    shared = {"needs_review", "tier", "reason", "composite", "light_composite", "sensitive", "tags"}
    line.entry = line.entry.model_copy(
        update={
            **verdict.model_dump(include=shared),
            "proposed_action": verdict.action,
            "scores": verdict.scores,
            "type": verdict.kind,
            "decision_source": "heuristic" if verdict.tier == "rules" else "model",
            "title": file_name(line.source.uri) if verdict.sensitive else document.title,
            "date": document.date,
            "warnings": [*document.warnings, *verdict.warnings],
        }
    )
    line.priority = verdict.priority
