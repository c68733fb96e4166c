"""The ledger as one object: a database, and a group of queries per subject."""

from pathlib import Path

from copydesk.ledger.conflicts import Conflicts
from copydesk.ledger.database import Database
from copydesk.ledger.erasure import Erasure
from copydesk.ledger.figures import Figures
from copydesk.ledger.fulltext import FullText
from copydesk.ledger.history import History
from copydesk.ledger.journal import Journal
from copydesk.ledger.pages import Pages
from copydesk.ledger.precedents import Precedents
from copydesk.ledger.proposals import Proposals
from copydesk.ledger.questions import Questions
from copydesk.ledger.reads import Reads
from copydesk.ledger.relations import Relations
from copydesk.ledger.retrievals import Retrievals
from copydesk.ledger.sources import Sources
from copydesk.ledger.successions import Successions
from copydesk.ledger.sweeps import Sweeps
from copydesk.ledger.synced import Synced
from copydesk.ledger.tokens import Tokens
from copydesk.ledger.topics import Topics
from copydesk.ledger.vectors import StoredVectors
from copydesk.ledger.worklist import Worklist


class Ledger:
    def __init__(self, path: Path | None, *, read_only: bool = False) -> None:
        self.database = Database(path, read_only=read_only)
        self.transaction = self.database.transaction
        self.sources = Sources(self.database)
        self.sweeps = Sweeps(self.database)
        self.proposals = Proposals(self.database)
        self.worklist = Worklist(self.database)
        self.history = History(self.database)
        self.conflicts = Conflicts(self.database)
        self.relations = Relations(self.database)
        self.pages = Pages(self.database)
        self.topics = Topics(self.database)
        self.successions = Successions(self.database)
        self.fulltext = FullText(self.database)
        self.vectors = StoredVectors(self.database)
        self.precedents = Precedents(self.database)
        self.synced = Synced(self.database)
        self.figures = Figures(self.database)
        self.erasure = Erasure(self.database)
        self.questions = Questions(self.database)
        self.reads = Reads(self.database)
        self.tokens = Tokens(self.database)
        self.retrievals = Retrievals(self.database)
        self.journal = Journal(self.database)
