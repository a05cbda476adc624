"""The workflows that a run can follow."""

from pydantic import BaseModel, ConfigDict, Field

from forge.relay.workflows import catalog
from forge.relay.workflows.suggest import WorkflowSuggestion, suggest
from forge.web.access import Reader, Writer
from forge.web.api.operations import Operations, require_owner

router = Operations(tags=["Relay"])


class NewWorkflow(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str
    template: str | None = Field(None, description=f"One of {', '.join(catalog.TEMPLATES)}.")
    text: str | None = Field(None, description="The workflow's YAML, instead of a template.")


@router.get("/workflows")
def list_workflows(client: Reader) -> catalog.WorkflowList:
    return client.read(catalog.list_workflows)


@router.get("/workflow/suggest")
def suggest_workflow(text: str) -> WorkflowSuggestion:
    """The workflow that suits a task."""
    return suggest(text)


@router.post("/workflow/add")
def add_workflow(writer: Writer, body: NewWorkflow) -> catalog.WorkflowSummary:
    """Write a workflow file, to edit and commit. It makes no turn. For the owner only."""
    require_owner(writer, "a workflow names commands to run on their machine")
    given = None if body.text is None else ("text", body.text)
    return writer.read(lambda project: catalog.add_workflow(project, body.name, body.template, given))
