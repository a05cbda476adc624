"""Share the record: sync a branch, open its pull request, and settle a conflict."""

from collections.abc import Iterator

from fastapi import APIRouter, Request, Response

from forge.model.errors import ForgeError
from forge.queries.status import status
from forge.store.branches import default_branch
from forge.store.remote import remotes
from forge.store.serving.conflicts import stopped_merges
from forge.web import access
from forge.web.pages.addresses import Address
from forge.web.pages.reader import Page, Reader
from forge.web.pages.refusals import ShownRefusal, refusal_of
from forge.web.pages.routes.responses import Typed, show, show_form_again, submit
from forge.web.pages.views.conflicts import edited_text, side_by_side
from forge.workspace.serving import FileChoice

router = APIRouter()


@router.get("/sync")
def sync_form(request: Request, workspace: access.Member, session: str = "") -> Response:
    return show(request, workspace, lambda reader: _form(request, reader, session))


@router.post("/sync")
def sync(request: Request, workspace: access.Writer, typed: Typed) -> Response:
    """Show the result without a redirect, since submitting this form twice is harmless."""
    session = typed["session"]
    try:
        synced = workspace.in_session(session or None).sync(pr=bool(typed["pr"]))
    except ForgeError as error:
        return show_form_again(request, workspace, typed, error, lambda reader: _form(request, reader, session))
    # The Session reads from another branch now, if the sync found its own merged.
    return show(request, workspace.viewing(session), lambda r: _form(request, r, session).adding(synced=synced))


@router.get("/conflicts")
def conflicts(request: Request, workspace: access.Member) -> Response:
    return show(request, workspace, _conflicts)


@router.post("/conflicts")
def settle(request: Request, workspace: access.Writer, typed: Typed) -> Response:
    def act() -> Address:
        if typed["do"] == "abandon":
            workspace.abandon_merge(typed["branch"])
            access.notices_of(request).append("The merge is abandoned. The branch is unchanged, and is not pushed.")
        elif workspace.settle_conflict(typed["branch"], list(_choices(typed))).conflicts:
            message = "A file has changed again since this page was shown."
            raise ForgeError("conflict-changed", message, "Read both versions again.")
        else:
            access.notices_of(request).append("The conflict is settled, and the branch is synced.")
        return Address("conflicts")

    return submit(request, workspace, typed, act, _conflicts)


def sync_failures(request: Request) -> dict[str, ShownRefusal]:
    errors = request.app.state.syncing.errors if access.visitor_of(request) else {}
    return {branch: refusal_of(error) for branch, error in errors.items()}


def _choices(typed: dict[str, str]) -> Iterator[FileChoice]:
    for name, keep in list(typed.items()):
        if name.startswith("keep ") and keep in ("here", "there", "text"):
            path = name.removeprefix("keep ")
            revision = typed[f"seen {path}"] or typed[f"revision {path}"]
            yield FileChoice(path, revision, keep, typed[f"text {path}"])  # type: ignore[arg-type]


def _conflicts(reader: Reader) -> Page:
    assert reader.served
    values = {
        "conflicts": reader.served.conflicts().conflicts,
        "side_by_side": side_by_side,
        "edited_text": edited_text,
    }
    return Page("conflicts", Address("conflicts"), values)


def _form(request: Request, reader: Reader, session: str) -> Page:
    repo, periodic = reader.project.repo, request.app.state.syncing
    values = {
        "state": status(reader.project, None),
        "remotes": remotes.names(repo),
        "is_default": repo.branch() == default_branch(repo),
        "every": periodic.seconds,
        "failures": {branch: why for branch, why in sync_failures(request).items() if branch == repo.branch()},
        "stopped": stopped_merges(repo).get(repo.branch() or ""),
    }
    return Page("sync", Address("sync"), values).adding(session=session, synced=None)
