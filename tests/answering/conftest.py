import pytest
from support.newsroom import FAULT, MANUAL, Newsroom

RUNBOOK = """\
# Image cache

## Flush one image

1. Open the console of the image cache.
2. Run this with the image's name:

   ```sh
   cachectl flush --image NAME
   ```

## Flush all images

1. Warn the night crew.
2. Run `cachectl flush --everything`.

## Limits

~~An image may be 40 megapixels.~~ An image may be 64 megapixels.
"""


@pytest.fixture(scope="session")
def stocked(tmp_path_factory):
    room = Newsroom(tmp_path_factory.mktemp("stocked").resolve())
    for name, text in {"manual.md": MANUAL, "fault.md": FAULT, "cache.md": RUNBOOK}.items():
        room.admit(name, text)
    return room


@pytest.fixture
def wiki(stocked, tmp_path):
    return stocked.copy_to(tmp_path / "copy")
