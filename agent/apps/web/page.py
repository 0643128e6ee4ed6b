"""What only the page uses. These routes are not in the API, and may change."""

from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Body, Request, Response
from fastapi.responses import FileResponse, RedirectResponse

from .errors import failing_with
from .rendering import render, render_reply
from .site import Memory, Site, Visiting

STATIC = Path(__file__).with_name("static")
_SIGNED_IN_SECONDS = 30 * 24 * 3600

router = APIRouter(include_in_schema=False)


@router.get("/")
async def index() -> Response:
    return FileResponse(STATIC / "index.html")


@router.get("/docs")
async def docs() -> Response:
    return RedirectResponse("/#/api")


@router.get("/ui/session")
async def session(visitor: Visiting) -> dict[str, Any]:
    site = visitor.site
    return {
        "wiki": site.name,
        "user": visitor.name or visitor.user,
        "model": site.memory.model,
        "needs_tokens": site.needs_tokens,
        "most_upload": site.most_upload,
    }


@router.post("/ui/session", status_code=204)
async def sign_in(request: Request, response: Response, visitor: Visiting) -> None:
    """The token that the gate has accepted becomes a cookie, which no script can read."""
    if secret := request.headers.get("authorization", "").partition(" ")[2].strip():
        is_secure = request.headers.get("origin", request.url.scheme).startswith("https")
        name = visitor.site.credentials.cookie
        response.set_cookie(name, secret, _SIGNED_IN_SECONDS, secure=is_secure, httponly=True, samesite="strict")


@router.delete("/ui/session", status_code=204)
async def sign_out(request: Request, response: Response) -> None:
    site: Site = request.app.state.site
    response.delete_cookie(site.credentials.cookie, httponly=True, samesite="strict")


@router.get("/ui/page")
def page(memory: Memory, path: str, personal: bool = False) -> dict[str, Any]:
    with failing_with(404):
        found = memory.page(path, personal=personal)
    return {"page": found, "tree": render(found, lambda: memory.pages(personal=personal))}


@router.post("/ui/replies")
def replies(texts: Annotated[list[str], Body()]) -> list[Any]:
    return [render_reply(text) for text in texts]
