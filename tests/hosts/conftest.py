import pytest

from forge.hosts import retries


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    asked = []
    monkeypatch.setattr(retries, "sleep", asked.append)
    return asked
