import gc
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.configuration import set_hypothesis_home_dir

from tests.sandbox import Sandbox

# Hypothesis writes its caches while tests are being collected, by default into the checkout.
_HYPOTHESIS_HOME = tempfile.TemporaryDirectory()
set_hypothesis_home_dir(_HYPOTHESIS_HOME.name)
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

_GIT_CONFIG = """
[user]
name = Developer
email = developer@example.com
[init]
defaultBranch = main
[maintenance]
auto = false
[core]
fsync = none
"""


@pytest.fixture(scope="session", autouse=True)
def own_home(tmp_path_factory):
    """No test sees the real home folder, its Git settings, or any key in the environment."""
    home = tmp_path_factory.mktemp("home")
    (home / ".gitconfig").write_text(_GIT_CONFIG)
    empty = tmp_path_factory.mktemp("empty")
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            is_kept = name == "FORGE_SAMPLE_DATA" or name.startswith("FORGE_TEST_")
            is_private = name.endswith(("_KEY", "_TOKEN", "_BASE_URL")) or name in ("EDITOR", "VISUAL", "NO_COLOR")
            if not is_kept and (is_private or name.startswith(("GIT_", "FORGE_", "XDG_", "SSL_"))):
                patch.delenv(name)
        for name in ("HOME", "USERPROFILE"):
            patch.setenv(name, str(home))
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("NO_PROXY", "127.0.0.1,localhost")
        patch.setenv("FORGE_DEBUG", "1")
        # For speed: find Git on the first try, copy no sample hooks, and load no certificates.
        patch.setenv("PATH", str(Path(shutil.which("git")).parent), prepend=os.pathsep)
        patch.setenv("GIT_TEMPLATE_DIR", str(empty))
        patch.setenv("SSL_CERT_DIR", str(empty))
        yield home


def pytest_collection_finish():
    """Keep the garbage collector from rescanning the imported libraries."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(autouse=True)
def personal_config(tmp_path, monkeypatch):
    """Where this test's personal settings go. The file does not exist until a test writes it."""
    path = tmp_path / "config.toml"
    monkeypatch.setenv("FORGE_CONFIG", str(path))
    return path


@pytest.fixture(scope="session")
def prepared(tmp_path_factory, own_home):
    sandbox = Sandbox.create(tmp_path_factory.mktemp("prepared") / "repo")
    sandbox.commit("Start", {"README.md": "# Product\n"})
    return sandbox


@pytest.fixture
def repo(tmp_path, prepared):
    """A repository with one commit."""
    return prepared.copy(tmp_path / "repo")


@pytest.fixture
def talking(repo):
    """`repo`, with a current Session."""
    repo.workspace.new_session("Cost alerts")
    return repo


@pytest.fixture(scope="session")
def sample_data():
    """A folder of public ADR sets and transcripts, which is not part of the project."""
    folder = os.environ.get("FORGE_SAMPLE_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("FORGE_SAMPLE_DATA names no folder")
    return Path(folder)
