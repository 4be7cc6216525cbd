"""The HTTP API: `POST /api/<operation>` with the action's arguments as a JSON object."""

import secrets
from collections.abc import Callable
from typing import Annotated, Any

from fastapi import Depends, FastAPI, HTTPException, Request, Response
from fastapi.responses import JSONResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from rigwatch.core.actions.site import Actor
from rigwatch.core.errors import InputError, NotFoundError, RigwatchError
from rigwatch.server.operations import OPERATIONS, arguments_of, perform


def create_api(token: str, actor_of_token: Callable[[], Actor]) -> FastAPI:
    def check(bearer: Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer())]) -> None:
        if not secrets.compare_digest(bearer.credentials.encode(), token.encode()):
            raise HTTPException(401, "The token is not this site's.")

    def route(operation: str) -> Callable[..., Response]:
        def answer(arguments: Any) -> Response:
            result = perform(actor_of_token(), operation, arguments)
            if isinstance(result, bytes):
                return Response(result, media_type="application/octet-stream")
            return JSONResponse(result)

        answer.__annotations__["arguments"] = arguments_of(operation)
        return answer

    # FastAPI's documentation pages would load their scripts from another host.
    api = FastAPI(title="Rigwatch", dependencies=[Depends(check)], openapi_url=None)
    for operation in OPERATIONS:
        api.post(f"/{operation}", name=operation)(route(operation))
    api.add_exception_handler(RigwatchError, _refusal)
    return api


def _refusal(request: Request, error: Exception) -> Response:
    status = (
        404 if isinstance(error, NotFoundError) else 400 if isinstance(error, InputError) else 500
    )
    return JSONResponse({"detail": str(error)}, status)
