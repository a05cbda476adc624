"""The images that records refer to."""

from fastapi import APIRouter, Response

from forge.web import access
from forge.web.pages.addresses import Address
from forge.web.pages.prose.images import referred_image
from forge.web.pages.reader import Reader, no_such_page
from forge.web.security_policy import IMAGE_POLICY
from forge.workspace.base import read_project

router = APIRouter()


@router.api_route("/images/{name:path}", methods=["GET", "HEAD"])
def image(workspace: access.Reader, name: str) -> Response:
    found = read_project(workspace, lambda project: referred_image(Reader(project), Address("images", name)))
    if found is None:
        raise no_such_page()
    return Response(found.data, media_type=found.media_type, headers={"Content-Security-Policy": IMAGE_POLICY})
