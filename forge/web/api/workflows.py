"""The workflows that a run can follow."""

from pydantic import BaseModel, ConfigDict, Field

import forge
from forge.relay.workflows import catalog
from forge.web.access import Reader, Writer
from forge.web.api.operations import Operations

router = Operations(tags=["Relay"])


class NewWorkflow(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str
    template: str | None = Field(None, description=f"One of {', '.join(catalog.TEMPLATES)}.")
    text: str | None = Field(None, description="The workflow's YAML, instead of a template.")


@router.get("/workflows")
def list_workflows(workspace: Reader) -> forge.WorkflowList:
    return workspace.workflows()


@router.get("/workflow/suggest")
def suggest_workflow(text: str) -> forge.WorkflowSuggestion:
    """The workflow that suits a task."""
    return forge.Workspace.suggest_workflow(text)


@router.post("/workflow/add")
def add_workflow(workspace: Writer, body: NewWorkflow) -> forge.WorkflowSummary:
    """Write a workflow file, to edit and commit. No turn is recorded. For the owner only."""
    return workspace.add_workflow(body.name, template=body.template, text=body.text)


@router.post("/agents/check")
def check_agents(workspace: Writer) -> forge.AgentChecks:
    """Make one small call to each configured agent. For the owner only."""
    return workspace.check_agents()
