"""The HTTP API: the command line's operations and JSON, under /api/v1."""

from typing import Any

from fastapi import FastAPI, Response

from forge.web.access import OPENAPI_PATH
from forge.web.api import ask, capture, conflicts, learn, record, relay, workflows
from forge.web.errors import Refusal, json_response

_PREFIX = "/api/v1"
_REFUSED: dict[int | str, dict[str, Any]] = {"4XX": {"model": Refusal, "description": "Refused; nothing has changed."}}
_SESSION = {
    "name": "session",
    "in": "query",
    "required": False,
    "description": "Read this Session's branch.",
    "schema": {"type": "string"},
}


def add_to(app: FastAPI) -> None:
    for part in (ask, record, conflicts, capture, relay, workflows, learn):
        app.include_router(part.router, prefix=_PREFIX, responses=_REFUSED)

    @app.get(OPENAPI_PATH, include_in_schema=False)
    def describe() -> Response:
        """Replaces FastAPI's route, which would build the schema on the event loop and omit token authentication."""
        schema = app.openapi()
        schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        for methods in schema["paths"].values():
            for method, operation in methods.items():
                operation["security"] = [{"token": []}, *([{}] if method == "get" else [])]
                names = {parameter["name"] for parameter in operation.get("parameters", ())}
                if method == "get" and "session" not in names:
                    operation.setdefault("parameters", []).append(_SESSION)
        return json_response(schema)
