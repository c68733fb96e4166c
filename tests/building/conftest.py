import os

import pytest
from support.folders import Yard


@pytest.fixture
def yard(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    return Yard(tmp_path.resolve())
