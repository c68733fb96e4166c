"""As much of JQL as the stand-in Jira needs, and as strict as Jira about the rest."""

import operator
import re

_TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|[<>!]?=|[<>~(),]|[\w-]+')
_COMPARE = {"=": operator.eq, "<": operator.lt, ">": operator.gt, ">=": operator.ge}


class BadJql(Exception):
    pass


class Query:
    """`matches` takes a row of the index: its id, updated, project, status and summary."""

    def __init__(self, text, time_precision, index):
        self._index = index
        self._tokens, self._precision = _TOKEN.findall(text)[::-1], time_precision
        self.ids, self.order = [], []
        self.is_bounded = self._peek() not in ("", "order")
        self.matches = self._any() if self.is_bounded else lambda row: True
        if self._take("order") and self._take("by"):
            while not self.order or self._take(","):
                self.order.append(self._next())
                self._take("asc")
        if self._tokens:
            raise BadJql(
                f"Error in the JQL Query: Expecting 'OR' or 'AND' but got '{self._next()}'."
            )

    def _peek(self):
        return self._tokens[-1].lower() if self._tokens else ""

    def _next(self):
        if not self._tokens:
            raise BadJql("Error in the JQL Query: The query ends too early.")
        return self._tokens.pop().strip('"')

    def _take(self, word):
        return self._peek() == word and self._next()

    def _any(self):
        options = [self._all()]
        while self._take("or"):
            options.append(self._all())
        return lambda row: any(option(row) for option in options)

    def _all(self):
        parts = [self._clause()]
        while self._take("and"):
            parts.append(self._clause())
        return lambda row: all(part(row) for part in parts)

    def _clause(self):
        if self._take("("):
            inside = self._any()
            if not self._take(")"):
                raise BadJql(f"Error in the JQL Query: Expecting ')' but got '{self._next()}'.")
            return inside
        field = self._next()
        if field not in ("id", "updated", "project", "status", "summary"):
            raise BadJql(
                f"Field '{field}' does not exist or you do not have permission to view it."
            )
        if self._take("is") and self._take("not") and self._take("empty"):
            return lambda row: True
        if self._take("not") and self._take("in") and self._take("("):
            names = set()
            while not self._take(")"):
                names.add(self._next())
                self._take(",")
            return lambda row: row[field] not in names
        if self._take("in") and self._take("("):
            while not self._take(")"):
                self.ids.append(int(self._next()))
                self._take(",")
            ids = set(self.ids)
            return lambda row: row["id"] in ids
        sign, value = self._next(), self._next()
        if sign == "~":
            return lambda row: value.lower() in row[field].lower()
        if field in ("id", "updated"):
            step = self._precision if field == "updated" else 1
            value = int(value) // step * step
        if field == "id":  # it stands for the ticket's key, so it compares within one project
            project = self._index[str(value)]["project"]
            return lambda row: row["project"] == project and _COMPARE[sign](row["id"], value)
        return lambda row: _COMPARE[sign](row[field], value)
