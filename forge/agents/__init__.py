"""Agents: a model endpoint or a command, behind one interface.

    agent = agent_for("pm", personal_settings())       # ForgeError if it is not set up
    prompt = prompt_for(project, "pm", Briefing(...))  # forge.relay.prompting
    task = AgentTask(prompt, folder, session_id, Limits(seconds=600))
    answer = ask(agent, task, read_stories, check)     # forge.relay.replies; `check` may raise BadReply
    answer = write_code(agent, task, run_gate)         # edits task.folder; the value is its summary

Both calls block, so do not hold a lock during them. Both can raise `AgentFailure`, which includes the usage so far.
"""

from forge.agents.interface import (
    Agent,
    AgentAnswer,
    AgentFailure,
    AgentTask,
    AgentUsage,
    Limits,
)
from forge.agents.retries import ask, write_code
from forge.agents.settings import agent_for

__all__ = [
    "Agent",
    "AgentAnswer",
    "AgentFailure",
    "AgentTask",
    "AgentUsage",
    "Limits",
    "agent_for",
    "ask",
    "write_code",
]
