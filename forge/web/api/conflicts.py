"""The conflicts that the server's syncs met. They block no other write."""

import forge
from forge.web.access import Reader, Writer
from forge.web.api.operations import Authored, Operations
from forge.workspace.serving import FileChoice, MergeConflicts

router = Operations(tags=["Record"])


class OfBranch(Authored):
    branch: str


class Choosing(OfBranch):
    files: list[FileChoice]


@router.get("/conflicts")
def list_conflicts(workspace: Reader) -> MergeConflicts:
    return workspace.conflicts()


@router.post("/conflicts/settle")
def settle_conflict(writer: Writer, body: Choosing) -> forge.Synced:
    """Finish the merge with a choice for each file, and push. The result has `conflicts` if a file changed again."""
    return body.workspace(writer).settle_conflict(body.branch, body.files)


@router.post("/conflicts/abandon")
def abandon_merge(writer: Writer, body: OfBranch) -> MergeConflicts:
    """Leave the branch as it is. The next sync that a person asks for meets the conflict again."""
    return body.workspace(writer).abandon_merge(body.branch)
