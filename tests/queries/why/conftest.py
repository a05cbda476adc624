import pytest

from tests.records import adr


@pytest.fixture
def product(repo, monkeypatch):
    """A repository that has never seen Forge, with ADRs, a doc and some history."""

    def commit(day, message, files, author=None):
        monkeypatch.setenv("GIT_AUTHOR_DATE", f"{day}T12:00:00Z")
        return repo.commit(message, files, author)

    commit(
        "2023-01-10",
        "Add records",
        {
            "docs/adr/0001-search.md": adr("Use Whoosh for search", "Whoosh", "Fuse.js", "it loads the whole index"),
            "docs/adr/0002-tables.md": adr("Read tables with Polars", "Polars", "pandas", "it needs too much memory"),
            "docs/deploy.md": "# Deploying\n\n## Certificates\n\nRun it.\n\n"
            "We buy certificates from the CDN because it renews them itself.\n",
        },
    )
    commit("2023-02-01", "Add the chart", {"deploy/helm.tf": 'name = "web"\ntimeout = 300\n'})
    repo.timeout = commit(
        "2024-03-05",
        "Raise the upgrade timeout to 20 minutes\n\nLarge clusters roll slowly, so upgrades failed half way.\n\n"
        "Signed-off-by: Operator <operator@example.com>",
        {"deploy/helm.tf": 'name = "web"\ntimeout = 1200\n'},
        "Operator",
    )
    monkeypatch.delenv("GIT_AUTHOR_DATE")
    return repo
