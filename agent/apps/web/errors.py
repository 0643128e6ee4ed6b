"""Every failure has one shape, OpenAI's, and a message that names the cause and the remedy."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from ....wiki.errors import WikimemError

_TYPES = {401: "authentication_error", 403: "permission_error", 404: "not_found_error"}


class Problem(BaseModel):
    message: str = Field(description="The cause and the remedy.")
    type: str
    param: str | None = Field(None, description="The field at fault, where one is.")
    code: str | None = None


class Failure(BaseModel):
    error: Problem


class RefusalError(HTTPException):
    def __init__(self, status: int, message: str, *, param: str | None = None, code: str | None = None) -> None:
        super().__init__(status, message, {"WWW-Authenticate": "Bearer"} if status == 401 else None)
        self.param, self.code = param, code

    @property
    def body(self) -> dict[str, object]:
        kind = _TYPES.get(self.status_code, "server_error" if self.status_code >= 500 else "invalid_request_error")
        return {"error": {"message": self.detail, "type": kind, "param": self.param, "code": self.code}}

    def response(self, headers: Mapping[str, str] | None = None) -> Response:
        # OpenAI's SDKs would send a failed request twice more, and the model's client has retried already.
        sent = {"X-Should-Retry": "false", **(self.headers or {}), **(headers or {})}
        return Response(json.dumps(self.body), self.status_code, sent, "application/json")


def refusal_for(error: BaseException) -> RefusalError:
    match error:
        case RefusalError():
            return error
        case WikimemError():
            return RefusalError(400, str(error))
        case RequestValidationError():
            return _invalid(error)
        case HTTPException():
            return RefusalError(error.status_code, f"{error.detail}. /docs describes the routes.")
    return RefusalError(500, "The server failed, which is a bug in wikimem. Its log has the details.")


async def answer_failure(request: Request, error: Exception) -> Response:
    return refusal_for(error).response(error.headers if isinstance(error, HTTPException) else None)


@contextmanager
def failing_with(status: int) -> Iterator[None]:
    try:
        yield
    except WikimemError as error:
        raise RefusalError(status, str(error)) from error


def _invalid(error: RequestValidationError) -> RefusalError:
    first = error.errors()[0]
    if first["type"] == "json_invalid" or tuple(first["loc"]) == ("body",):
        return RefusalError(400, "The body is not a JSON object. Send one, with Content-Type: application/json.")
    name = ".".join(map(str, first["loc"][1:]))
    return RefusalError(400, f"`{name}` is not valid: {first['msg']}. /docs describes it.", param=name)
