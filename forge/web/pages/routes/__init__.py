"""The pages as FastAPI routes."""

from fastapi import APIRouter

from forge.web.pages.routes import deciding, editing, images, inbox, reading, relay, sessions, sign_in, syncing
from forge.web.pages.routes.sign_in import error_page

__all__ = ["error_page", "router"]

router = APIRouter(include_in_schema=False)
# `reading` comes last: the others override some of its routes to add server-only features.
for part in (sign_in, sessions, deciding, editing, inbox, relay, syncing, images, reading):
    router.include_router(part.router)
