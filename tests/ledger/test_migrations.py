import sqlite3
from contextlib import closing

import pytest

from copydesk import StoreError
from copydesk.ledger import migrations
from copydesk.ledger.database import Database


@pytest.fixture
def later(tmp_path):
    """A ledger with a row in it, and a list to which a later release's migrations are added."""
    Database(tmp_path / "ledger.db").set_meta("kept", "yes")
    known = len(migrations.MIGRATIONS)
    yield migrations.MIGRATIONS
    del migrations.MIGRATIONS[known:]


def test_a_new_migration_runs_once_and_keeps_the_data(tmp_path, later):
    later.append(("more", "CREATE TABLE more (x); INSERT INTO more VALUES (1)"))
    Database(tmp_path / "ledger.db")
    ledger = Database(tmp_path / "ledger.db")
    assert (ledger.column("SELECT x FROM more"), ledger.meta("kept")) == ([1], "yes")


def test_a_failed_migration_leaves_the_ledger_as_it_was(tmp_path, later):
    later.append(("broken", "DELETE FROM meta; CREATE TABLE meta (x)"))
    with pytest.raises(StoreError):
        Database(tmp_path / "ledger.db")
    later.pop()
    assert Database(tmp_path / "ledger.db").meta("kept") == "yes"


def test_a_ledger_from_a_newer_release_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "ledger.db")) as newer:
        newer.execute("PRAGMA user_version = 999")
    with pytest.raises(StoreError, match="newer copydesk"):
        Database(tmp_path / "ledger.db")


def test_a_damaged_ledger_names_the_remedy(tmp_path):
    (tmp_path / "ledger.db").write_text("This is not a database. " * 50)
    with pytest.raises(StoreError, match="copydesk reindex"):
        Database(tmp_path / "ledger.db")
