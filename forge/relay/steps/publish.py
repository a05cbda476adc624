"""The last step: write the ADRs and the PRD, then open the pull request. Repeating it creates no duplicates."""

from collections.abc import Callable
from dataclasses import replace

from forge.actions.client import Client
from forge.actions.recording.turns import Recording
from forge.actions.sessions import set_status
from forge.model.errors import ForgeError
from forge.model.node import DECISION
from forge.relay.driver import RELAY, Attempt, Driver
from forge.relay.feedback.comments import require_open, send_replies
from forge.relay.feedback.departures import propose_departures
from forge.relay.feedback.description import pull_request_body
from forge.relay.pull_requests import push_and_propose
from forge.relay.run_state import Run
from forge.reports.adr import write_adrs
from forge.reports.prd import write_prd
from forge.reports.session_facts import session_nodes
from forge.store.remote import remotes


def publish(attempt: Attempt) -> None:
    relay = replace(attempt.client.caller, name=RELAY.name, agent=RELAY.agent)
    run, client = attempt.run, attempt.client._replace(caller=relay)
    driver = replace(attempt.driver, client=client)
    pushes = driver.opens_pr and bool(remotes.names(client.repo))
    attempt.begin("documents, then the push" if pushes else "documents")
    driver.write(lambda recording: propose_departures(recording, run))
    types = client.read(lambda project: {node.type for node, _ in session_nodes(project, run.session)})
    if DECISION in types:
        _write_document(driver, write_adrs)
    if types:
        _write_document(driver, write_prd)
    driver.write(lambda recording: set_status(recording, "shipped", on_merge=True))
    if not pushes:
        attempt.finish("done", f"Ready on {driver.branch}")
    elif url := _propose(client, run):
        verb = "Updated" if _is_linked(run, url) else "Opened"
        attempt.finish("done", f"{verb} {url}", {"pushed": True, "pull_request": url})
    else:
        attempt.finish("done", f"Pushed {driver.branch}", {"pushed": True})


def _is_linked(run: Run, url: str | None) -> bool:
    return any(artifact.ref == url for artifact in run.session.artifacts)


def _propose(client: Client, run: Run) -> str | None:
    body = client.read(lambda project: pull_request_body(project, run))
    try:
        if run.pull_request and run.open_comments:
            require_open(client, run)
        url = push_and_propose(client, run.session.title, body)
        if _is_linked(run, url):
            _update(client, run, body)
        return url
    except ForgeError as error:
        raise ForgeError(error.code, error.message, f"{error.hint} Or end here with `forge run --no-pr`.") from None


def _update(client: Client, run: Run, body: str) -> None:
    """For a pull request that was open already. A failure stops the run only if reviewers wait for replies."""
    try:
        pull = require_open(client, run)
        pull.describe(body)
        send_replies(client, run, pull)
    except ForgeError as error:
        if run.open_comments:
            raise
        client.listener.notice(f"The pull request's description is not updated. {error.message}")


def _write_document(driver: Driver, write: Callable[[Recording], object]) -> None:
    try:
        driver.write(write)
    except ForgeError as error:
        if error.code != "changed-by-hand":
            raise
        driver.client.listener.notice(error.message)
