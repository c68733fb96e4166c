import io
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import docx
import psutil
import pytest
from support.moody_reader import install

from copydesk.errors import DocumentError, UsageError
from copydesk.readers.pool import ReaderPool
from copydesk.readers.registry import BUILT_IN, check_preferences, fingerprint
from copydesk.records.document import Payload
from copydesk.settings import ReaderSettings

pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    install(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)


def pool_of(**settings):
    return ReaderPool(ReaderSettings(**{"workers": 1, **settings}))


def mood(text, name="a.mood"):
    return Payload(text.encode(), name)


def error_of(pool, payload):
    with pytest.raises(DocumentError) as raised:
        pool.read(payload)
    return raised.value


def process_of(document):
    return int(document.markdown.split()[-1])


def wait_for(condition):
    deadline = time.monotonic() + 40
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def hanging_process(pid_file):
    return int(wait_for(lambda: pid_file.exists() and pid_file.read_text()))


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def script(code):
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    return subprocess.Popen([sys.executable, "-c", code], env=environment, stdout=subprocess.PIPE)


def test_workers_are_shared_between_threads_quiet_and_gone_afterwards(plugin, capfd):
    with pool_of(workers=2) as pool, ThreadPoolExecutor(6) as threads:
        processes = set(map(process_of, threads.map(pool.read, [mood("calm")] * 20)))
    assert len(processes) <= 2
    assert all(map(has_ended, processes))
    assert capfd.readouterr() == ("", "")


def test_a_slow_document_brings_in_another_worker(plugin, tmp_path):
    with ThreadPoolExecutor(1) as threads, pool_of(workers=2) as pool:
        threads.submit(pool.read, mood(f"hang {tmp_path / 'pid'}"))
        hanging = hanging_process(tmp_path / "pid")
        assert process_of(pool.read(mood("calm"))) != hanging
        assert not has_ended(hanging)


def test_each_bad_document_costs_one_error(plugin):
    kinds = {"raise": "corrupt", "exit": "corrupt", "mute": "empty", "crash": "corrupt"}
    with pool_of() as pool:
        assert {text: error_of(pool, mood(text)).kind for text in kinds} == kinds
        assert pool.read(mood("calm")).title == "a"


@pytest.mark.parametrize(
    ("text", "limit"),
    [("hang", {"timeout": 2}), ("swell", {"memory_mb": 200}), ("calm", {"max_file_mb": 1e-6})],
)
def test_passing_a_limit_names_its_setting(plugin, text, limit):
    with pool_of(**limit) as pool:
        error = error_of(pool, mood(text))
    assert error.kind == "too_large"
    assert f"readers.{next(iter(limit))}" in error.message


def test_the_second_reader_has_its_try_after_an_error_or_a_crash(plugin):
    with pool_of(prefer=["moody"]) as pool:
        for text in ("raise", "crash"):
            document = pool.read(mood(text, "a.txt"))
            assert document.markdown == text
            assert "Read with text, because moody failed" in document.warnings[0]


def test_the_second_reader_takes_over_where_the_first_loses_text(plugin):
    document, saved = docx.Document(), io.BytesIO()
    document.add_paragraph("Hoses on the north ramp are inspected every ninety days.")
    document.save(saved)
    with pool_of(prefer=["moody"]) as pool:
        read = pool.read(Payload(saved.getvalue(), "a.docx"))
    assert (read.markdown, read.warnings) == (document.paragraphs[0].text, [])


def test_a_plug_in_stands_behind_our_readers_and_a_broken_one_is_reported(plugin):
    with pool_of() as pool:
        assert pool.read(mood("calm", "a.txt")).markdown == "calm"
        assert '"absent" cannot be loaded' in error_of(pool, Payload(bytes(99), "a.bin")).message


def test_a_worker_outlives_ctrl_c_and_is_replaced_when_it_dies_idle(plugin):
    with pool_of() as pool:
        first = process_of(pool.read(mood("calm")))
        os.kill(first, signal.SIGINT)
        assert process_of(pool.read(mood("calm"))) == first
        os.kill(first, signal.SIGKILL)
        wait_for(lambda: has_ended(first))
        assert process_of(pool.read(mood("calm"))) != first


def test_closing_kills_a_busy_worker_and_blames_no_document(plugin, tmp_path):
    with ThreadPoolExecutor() as threads:
        with pool_of() as pool:
            reading = threads.submit(error_of, pool, mood(f"hang {tmp_path / 'pid'}"))
            worker = hanging_process(tmp_path / "pid")
        assert reading.result(30).kind == "fetch_failed"
    assert has_ended(worker)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a held GIL delays the end")
@pytest.mark.parametrize("may_fork", [False, True])
def test_a_hanging_worker_dies_with_its_parent(plugin, tmp_path, may_fork):
    with script(f"""
from copydesk.readers.pool import Payload, ReaderPool, ReaderSettings
pool = ReaderPool(ReaderSettings(), may_fork={may_fork})
pool.read(Payload({f"hang {tmp_path / 'pid'}".encode()}, "a.mood"))
""") as parent:
        worker = hanging_process(tmp_path / "pid")
        parent.kill()
    assert wait_for(lambda: has_ended(worker))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
@pytest.mark.parametrize(
    ("before", "text", "outcome"),
    [
        ("", "crash", "True corrupt False"),
        ("", "hang", "True too_large False"),
        (
            "threading.Thread(target=time.sleep, args=[60], daemon=True).start()",
            "raise",
            "False corrupt False",
        ),
    ],
    ids=["crash", "hang", "with a thread"],
)
def test_a_forked_worker_is_replaced_like_any_other(plugin, before, text, outcome):
    with script(f"""
import psutil, threading, time
from copydesk.readers.pool import DocumentError, Payload, ReaderPool, ReaderSettings
{before}
def is_fork():
    worker = psutil.Process(int(pool.read(Payload(b"calm", "a.mood")).markdown.split()[-1]))
    return worker.cmdline() == psutil.Process().cmdline()
with ReaderPool(ReaderSettings(timeout=2), may_fork=True) as pool:
    first = is_fork()
    try:
        pool.read(Payload(b"{text}", "a.mood"))
    except DocumentError as error:
        print(first, error.kind, is_fork(), *psutil.Process().children()[1:])
""") as process:
        assert process.stdout.read().decode().strip() == outcome


def test_the_fingerprint_follows_plug_ins_and_imports_no_reader(plugin):
    with script("""
import sys
from copydesk.readers.registry import ReaderSettings, check_preferences, fingerprint
import copydesk.readers.pool, copydesk.sources.discovery
check_preferences(ReaderSettings(prefer=["moody"]))
print(fingerprint(ReaderSettings()), *{"lxml", "httpx", "pypdfium2", "numpy"} & set(sys.modules))
""") as process:
        with_plugin, *imported = process.stdout.read().decode().split()
    sys.path.pop(0)
    assert with_plugin != fingerprint(ReaderSettings())
    assert not imported


def test_the_fingerprint_follows_the_settings_that_change_results():
    usual = fingerprint(ReaderSettings())
    assert fingerprint(ReaderSettings(workers=99)) == usual
    assert fingerprint(ReaderSettings(max_pages=5)) != usual
    assert fingerprint(ReaderSettings(prefer=["pdfplumber"])) != usual


def test_an_unknown_preference_names_the_readers():
    with pytest.raises(UsageError, match=r'Did you mean "pdfplumber".*pdfium'):
        check_preferences(ReaderSettings(prefer=["pdfplummer"]))


@pytest.mark.parametrize("entry", BUILT_IN, ids=lambda entry: entry.name)
def test_the_registry_agrees_with_each_reader(entry):
    reader = entry.load()
    assert reader.name == entry.name
    assert reader.formats >= entry.formats
