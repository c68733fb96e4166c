"""Random use of a project, with its promises checked after every step.

For a long run on other random steps, give the number of projects to go through:

    LONG_RUN=100 pytest tests/wiki/test_state_machine.py
"""

import contextlib
import itertools
import os
import re
import shutil
import subprocess

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from support.hard_use import CHARTER, FOUND_BY_LONG_RUNS, NAMES, document
from support.newsroom import Newsroom
from support.traces import places_with

from copydesk import UsageError
from copydesk.prose.quotes import QuoteFinder
from copydesk.wiki.pages.assertions import assertions_in
from copydesk.wiki.pages.citations import lines_of
from copydesk.wiki.pages.page import Page

names, picks = st.sampled_from(NAMES), st.integers(0, 50)
TYPED = re.compile(r"Typed\d+x")
# A kind of hand edit: the lines that it fits, and what it makes of one.
EDITS = {
    "in a line": (r"(?m)^(?!\[\^|From )(.*?\w) (.*\[\^s-.*)$", r"\1 {} \2"),
    "in a step": (r"(?m)^(\d\. Stop) (.*)$", r"\1 {} \2"),
    "in a footnote": (r"(?m)^(\[\^s-.*)(<!--\w+-->)$", r"\1, {}\2"),
    "in a heading": (r"(?m)^(##+) (.*)$", r"\1 \2 {}"),
    "under a heading": (r"(?m)^(#+ .*)$", r"\1\n\n{} is my remark."),
    "at the foot": (r"\n\Z", r"\n\n{} comes last.\n"),
}
BROKEN = {"standing", "claim-missing", "footnote-missing"}  # besides lint's errors


class HardUse(RuleBasedStateMachine):
    def __init__(self, prepared, folder):
        super().__init__()
        self.room = prepared.copy_to(folder)
        self.project = self.room.project
        self.numbers = itertools.count()
        self.typed = set()  # the words of a person's that must be in the wiki
        self.reworded = set()  # the documents whose own words a person has made theirs
        self.purged = set()
        self.runs = []

    # Documents

    @initialize(days=st.sampled_from([30, 90]))
    def begin(self, days):
        self.take_in(NAMES[2], days, 0, "admit")

    @rule(
        name=names,
        days=st.sampled_from([30, 90]),
        edition=st.integers(0, 3),
        decision=st.sampled_from(["admit"] * 6 + ["archive", "discard"]),
    )
    def take_in(self, name, days, edition, decision):
        path = self.room.drop(f"{NAMES.index(name)}.md", document(name, days, edition))
        self.purged.discard(name)
        report = self.room.propose(path, force=True)
        self.did(self.room.review(report, {path.name: decision}))

    @rule(name=names)
    def retract(self, name):
        if source := self.source_of(name):
            self.did(self.project.retract(source))
            assert not self.is_held(name)

    @rule(name=names)
    def purge(self, name):
        if source := self.source_of(name):
            failures = self.project.retract(source, purge=True).failures
            assert not self.is_held(name)
            if failures:
                assert self.typed, failures
                assert all(failure.startswith("wiki/") for failure in failures), failures
            else:
                left = places_with(self.room.root, name)
                assert not left, left
                self.purged.add(name)

    @rule(back=st.integers(0, 3))
    def undo(self, back):
        before = self.room.pages()
        try:
            self.project.undo(self.runs[-back] if 0 < back <= len(self.runs) else None)
        except UsageError:
            assert self.room.pages() == before
        self.typed |= self.words_in_wiki()  # those of a deleted page are back, and count again

    @precondition(lambda self: self.project.conflicts())
    @rule(pick=picks, side=st.sampled_from(["current", "incoming", "merged", "reworded"]))
    def settle(self, pick, side):
        conflict = chosen(self.project.conflicts(), pick)
        text = "The hoses are inspected as the bosun sees fit." if side == "reworded" else None
        outcome = self.project.resolve(conflict.id, "merged" if text else side, text=text)
        self.runs.append(outcome.run_id)
        if side in ("incoming", "reworded"):  # the person has given up what was shown
            self.typed -= set(TYPED.findall(conflict.existing))

    # By hand

    @rule(pick=picks, kind=st.sampled_from(list(EDITS)))
    def type_words(self, pick, kind):
        pattern, replacement = EDITS[kind]
        places = [
            (page, found)
            for page, text in self.room.pages().items()
            for found in re.finditer(pattern, text)
            if not page.startswith(("sources/", "archive/")) or kind == "at the foot"
        ]
        if places:
            page, found = chosen(places, pick)
            word, text = f"Typed{next(self.numbers)}x", found.string
            edited = found.expand(replacement.format(word))
            path = self.room.wiki / f"{page}.md"
            path.write_text(text[: found.start()] + edited + text[found.end() :], "utf-8")
            self.typed.add(word)
            self.reworded |= self.authors_around(Page(page, path.read_text("utf-8")), word)

    @rule(pick=picks)
    def type_in_the_log(self, pick):
        log = self.room.wiki / "log.md"
        lines, word = log.read_text("utf-8").split("\n"), f"Typed{next(self.numbers)}x"
        lines[chosen([n for n, line in enumerate(lines) if line], pick)] += f" {word}"
        log.write_text("\n".join(lines), "utf-8")
        self.typed.add(word)

    @rule(pick=picks)
    def delete_a_claim(self, pick):
        places = [(page, line) for page in self.topics() for line in lines_of(page) if line.is_ours]
        if places:
            page, line = chosen(places, pick)
            page.delete(line.start, line.end)
            (self.room.wiki / f"{page.id}.md").write_text(page.text, "utf-8")

    @rule(pick=picks)
    def rename_a_page(self, pick):
        if pages := list(self.room.pages()):
            path = self.room.wiki / f"{chosen(pages, pick)}.md"
            path.rename(path.with_name(f"moved-{next(self.numbers)}.md"))
            self.project.lint(fix=True)

    @rule(pick=picks, verb=st.sampled_from(["delete", "merge"]))
    def delete_or_merge(self, pick, verb):
        if topics := [page for page in self.topics() if page.id.startswith("topics/")]:
            page, other = chosen(topics, pick), chosen(topics, pick + 1)
            if verb == "delete":
                self.did(self.project.delete(page.id))
                self.typed -= set(TYPED.findall(page.text))
            elif other is not page:
                self.did(self.project.merge(page.id, other.id))

    # Other tools

    @rule()
    def commit(self):
        self.room.commit()

    @rule(command=st.sampled_from(["stash -u", "stash pop", "revert", "look back"]))
    def git(self, command):
        room = self.room
        if command in ("revert", "look back"):
            room.commit()
        if command == "look back":
            room.git("checkout", "HEAD~1")
            self.project.status()
            room.git("checkout", "-")
        else:
            try:
                room.git(*("revert --no-edit HEAD" if command == "revert" else command).split())
            except subprocess.CalledProcessError:  # nothing to do, or a conflict: give up
                self.project.status()
                room.git("reset", "--hard")
                room.git("clean", "--force", "-d")
        self.after_another_tool()

    @rule(pick=picks)
    def duplicate_and_clear_away(self, pick):
        if pages := list(self.room.pages()):
            path = self.room.wiki / f"{chosen(pages, pick)}.md"
            duplicate = shutil.copy(path, path.with_stem(f"{path.stem} (conflicted copy)"))
            self.project.status()
            duplicate.unlink()

    @rule()
    def back_up(self):
        self.project.backup(self.room.folder / "backup.zip")

    @precondition(lambda self: (self.room.folder / "backup.zip").exists())
    @rule()
    def restore(self):
        shutil.rmtree(self.room.root / "manifests")  # or those of forgotten documents would stay
        self.project.restore(self.room.folder / "backup.zip").unlink()
        (self.room.root / "manifests").mkdir(exist_ok=True)
        self.purged.clear()
        self.after_another_tool()

    def after_another_tool(self):
        """Do what the warnings ask for. The tool itself may have taken a person's words."""
        self.typed = self.words_in_wiki()
        for finding in self.project.lint():
            if finding.rule == "purged-text":
                self.project.retract(re.search(r"s-[0-9a-f]+", finding.message)[0], purge=True)
        self.project.lint(fix=True)
        self.purged = {name for name in self.purged if not places_with(self.room.wiki, name)}

    # The promises

    @invariant()
    def check_promises(self):
        self.citations_resolve()
        self.quotes_are_in_their_sources()
        self.a_persons_words_survive()
        self.nothing_of_a_retracted_source_remains()
        self.what_was_purged_stays_out_of_the_wiki()
        self.what_is_superseded_is_on_no_topic_page()

    def citations_resolve(self):
        findings = self.project.lint()
        broken = [found for found in findings if found.severity == "error" or found.rule in BROKEN]
        assert not broken, broken
        sources = {page.source_id for page in self.pages()}
        assert set(re.findall(r"\[\^(s-\w+)\]", self.room.text())) <= sources

    def quotes_are_in_their_sources(self):
        full_texts = {
            page.source_id: QuoteFinder([("", page.text.partition("copydesk:source-text")[2])])
            for page in self.pages()
        }
        for line in (line for page in self.topics() for line in lines_of(page) if line.is_ours):
            if line.role not in ("row", "link"):
                for said, cited in itertools.product(assertions_in(line.markdown), line.citations):
                    assert said.is_row or full_texts[cited.source_id].find(said.text), said.text

    def a_persons_words_survive(self):
        lost = self.typed - self.words_in_wiki()
        assert not lost, lost

    def nothing_of_a_retracted_source_remains(self):
        for name in set(NAMES) - self.reworded:
            for page in [] if self.is_held(name) else self.pages():
                # Its heading may stand over a person's line, and a page's description list that.
                headed = [s.start for s in page.sections() if self.stands_over_typing(page, s)]
                said = [line for number, line in enumerate(page.lines) if number not in headed]
                said += [] if headed else [page.front or ""]
                left = [line for line in said if name.lower() in line.lower()]
                assert not left, (page.id, left)

    def what_was_purged_stays_out_of_the_wiki(self):
        for name in self.purged:
            assert places_with(self.room.wiki, name) == []

    def what_is_superseded_is_on_no_topic_page(self):
        superseded = {page.source_id for page in self.pages() if page.meta.get("standing")}
        for line in (line for page in self.topics() for line in lines_of(page)):
            cited = {c.source_id for c in line.citations if (c.claim_id or "").startswith("c-")}
            assert not cited & superseded, line.markdown

    # Looking

    def pages(self):
        return [Page(*pair) for pair in self.room.pages().items()]

    def topics(self):
        return [page for page in self.pages() if not page.source_id]

    def is_held(self, name):
        return any(page.source_id and name in page.title for page in self.pages())

    def source_of(self, name):
        with contextlib.suppress(UsageError):  # the project has never seen it
            records = self.project.audit(self.room.inbox / f"{NAMES.index(name)}.md")
            return records[0].source_id if records else None

    def words_in_wiki(self):
        files = self.room.wiki.rglob("*.md")
        return {word for path in files for word in TYPED.findall(path.read_text("utf-8"))}

    def did(self, outcome):
        assert not outcome.failures, outcome.failures
        self.runs.append(outcome.run_id)

    @staticmethod
    def authors_around(page, word):
        """The documents whose words are in the block that the word was typed into."""
        blocks = (line.markdown for line in lines_of(page) if word in line.markdown)
        return {name for block in blocks for name in NAMES if name.lower() in block.lower()}

    def stands_over_typing(self, page, section):
        inside = "\n".join(page.lines[section.start : section.end])
        return section.level > 1 and bool(re.search(r"Typed\d+x|bosun", inside))


def chosen(options, pick):
    return options[pick % len(options)]


def prepare(folder):
    room = Newsroom(folder)
    (room.root / "charter.yaml").write_text(CHARTER)
    room.admit("0.md", document(NAMES[0], 90, 0))
    room.commit()
    room.admit("1.md", document(NAMES[1], 90, 2))
    return room


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    return prepare(tmp_path_factory.mktemp("prepared").resolve())


@pytest.mark.parametrize("steps", FOUND_BY_LONG_RUNS, ids=range(len(FOUND_BY_LONG_RUNS)))
def test_steps_that_once_broke_a_promise(prepared, tmp_path, steps):
    machine = HardUse(prepared, tmp_path)
    assert any(line.role for page in machine.topics() for line in lines_of(page))
    for name, *arguments in steps:
        getattr(machine, name)(*arguments)
        machine.check_promises()


def test_the_promises_hold_whatever_is_done(prepared, tmp_path):
    folders = (tmp_path / str(number) for number in itertools.count())
    long_run = int(os.environ.get("LONG_RUN", 0))
    run_state_machine_as_test(
        lambda: HardUse(prepared, next(folders)),
        settings=settings(
            max_examples=long_run or 10,
            stateful_step_count=40 if long_run else 20,
            derandomize=not long_run,
            phases=[Phase.generate],  # shrinking would take an hour
            report_multiple_bugs=False,
            suppress_health_check=list(HealthCheck),
        ),
    )
