import pytest

from forge.agents import AgentTask, Limits, agent_for
from forge.config import Table
from tests.relay.model_server import model_server  # noqa: F401


@pytest.fixture
def configured():
    """The agent that some lines of the personal config give a role."""
    return lambda lines, role="reviewer": agent_for(role, Table.parse(lines.encode(), "config.toml"))


@pytest.fixture
def task(repo):
    return lambda prompt="Review it.", **limits: AgentTask(prompt, repo.root, "sess_1", Limits(**limits))
