"""The application: its routes, behind the gate."""

import asyncio
import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import Depends, FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from ....wiki.errors import WikimemError
from . import asking, completions, page, reading, reviewing, writing
from .errors import Failure, answer_failure
from .gate import Gate
from .site import Site
from .streaming import Jobs

# Only for the description: the gate checks the token, before any of the body is read.
_BEARER = HTTPBearer(auto_error=False, description="From `wikimem token create`. On loopback none is needed.")


def create_app(site: Site) -> FastAPI:
    app = FastAPI(
        title="wikimem",
        version=version("wikimem"),
        description="Search, ask, add to and review a team's memory.",
        lifespan=_lifespan,
        docs_url=None,  # FastAPI's own pages load from a CDN
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        separate_input_output_schemas=False,
    )
    app.state.site, app.state.jobs = site, Jobs()
    for module in (reading, asking, writing, reviewing, completions):
        failure = {"model": Failure, "description": "A failure."}
        app.include_router(module.router, dependencies=[Depends(_BEARER)], responses={"default": failure})
    app.include_router(page.router)
    app.get("/health", tags=["Health"])(health)
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say text/plain, which no browser runs
    app.mount("/static", StaticFiles(directory=page.STATIC))
    for kind in (WikimemError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, answer_failure)
    app.add_middleware(Gate, site=site)
    return app


async def health() -> dict[str, str]:
    """Whether the server is up. It needs no token, and waits for neither the index nor a model."""
    return {"status": "ok"}


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    yield
    await asyncio.to_thread(app.state.jobs.stop)
