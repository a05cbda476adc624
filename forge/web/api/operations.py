"""Code shared by the API routes: sending results, and the request fields for the actor and the Session."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from inspect import iscoroutinefunction
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, ConfigDict, Field

from forge.web.errors import json_response
from forge.workspace.serving import ServedWorkspace

_SESSION = "A Session's id, a unique part of it, or its title."
_NODE = "A node, such as `Architecture/auth.md` or `ADR-12`."
SessionQuery = Annotated[str, Query(min_length=1, description=_SESSION)]
SessionField = Annotated[str, Field(min_length=1, description=_SESSION)]
NodeQuery = Annotated[str, Query(description=_NODE)]
NodeField = Annotated[str, Field(description=_NODE)]


class Operations(APIRouter):
    """A `def` handler returns a result. The return type gives the schema, and the JSON is the same as for `--json`."""

    def add_api_route(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        status = options.get("status_code") or 200

        @wraps(endpoint)
        def handler(**arguments: Any) -> Response:
            result = endpoint(**arguments)
            return result if isinstance(result, Response) else json_response(result, status)

        options["operation_id"] = endpoint.__name__
        super().add_api_route(path, endpoint if iscoroutinefunction(endpoint) else handler, **options)


class Authored(BaseModel):
    model_config = ConfigDict(extra="forbid")

    actor: str | None = Field(None, description="By default the token's holder. Only the owner may name another.")
    agent: bool = Field(False, description="Whether the actor is an agent.")

    def workspace(self, writer: ServedWorkspace) -> ServedWorkspace:
        return writer.as_caller(replace(writer.caller, name=self.actor, agent=self.agent))


class InSession(Authored):
    session: SessionField

    def workspace(self, writer: ServedWorkspace) -> ServedWorkspace:
        return super().workspace(writer).in_session(self.session)
