"""Read bytes as a worker would, but in this process."""

import pytest

from copydesk.errors import DocumentError
from copydesk.readers.cascade import Cascade
from copydesk.records.document import Payload
from copydesk.settings import ReaderSettings


def read(name, content, media_type=None, **settings):
    data = content.encode() if isinstance(content, str) else content
    return Cascade(Payload(data, name, media_type), ReaderSettings(**settings)).read()


def failure(name, content, **settings):
    with pytest.raises(DocumentError) as raised:
        read(name, content, **settings)
    return raised.value


def locators(document):
    return [segment.locator for segment in document.segments]
