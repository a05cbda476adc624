import pytest

from tests.sandbox import Sandbox
from tests.serving import Api


@pytest.fixture
def owner(repo):
    return Api(repo)


@pytest.fixture
def pm(owner):
    return owner.teammate("PM", "--email", "pm@example.com")


@pytest.fixture
def other_clone(repo, tmp_path):
    """Gives `repo` a remote."""
    remote = Sandbox.create(tmp_path / "remote.git", "--bare")
    repo.git("remote", "add", "origin", str(remote.root))
    repo.git("push", "--quiet", "--set-upstream", "origin", "main")
    return remote.clone("other")
