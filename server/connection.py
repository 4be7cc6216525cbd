"""A command's way to its home: through the running site, or by owning the database itself."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Protocol

from filelock import Timeout
from pydantic_core import to_jsonable_python

from rigwatch.core.errors import RigwatchError
from rigwatch.core.home import Home
from rigwatch.server.address import Address

if TYPE_CHECKING:
    from rigwatch.core.actions.site import Actor

_POLL_S = 0.1
_PATIENCE_S = 2.0


class Connection(Protocol):
    url: str | None
    """The running site's, if there is one."""

    def call(self, operation: str, **arguments: Any) -> Any: ...

    def see_to(self, job: dict[str, Any]) -> None:
        """Make sure that this job will be run."""


class _Own:
    url: str | None = None

    def __init__(self, actor: "Actor") -> None:
        self._actor = actor

    def call(self, operation: str, **arguments: Any) -> Any:
        from rigwatch.server.operations import arguments_of, perform

        checked = arguments_of(operation).model_validate(to_jsonable_python(arguments))
        return perform(self._actor, operation, checked)

    def see_to(self, job: dict[str, Any]) -> None:
        # An import only imports; an analysis first finishes whatever else its test waits for.
        self._actor.site.scheduler.start(
            lambda other: (
                other.id == job["id"]
                or (job["kind"] == "analyse" and other.dataset_id == job["test_id"])
            )
        )


class _Remote:
    def __init__(self, address: Address) -> None:
        import httpx

        self.url: str | None = address.url
        # A proxy set in the environment must never see the token. Plain HTTP has no
        # certificates to verify, and loading them takes longer than most commands.
        self._client = httpx.Client(
            base_url=f"{address.url}/api",
            headers={"Authorization": f"Bearer {address.token}"},
            timeout=None,
            trust_env=False,
            verify=False,
        )

    def is_listening(self) -> bool:
        try:
            self.call("list_jobs", most=0)
        except RigwatchError:
            return False
        return True

    def call(self, operation: str, **arguments: Any) -> Any:
        import httpx

        try:
            response = self._client.post(f"/{operation}", json=to_jsonable_python(arguments))
        except httpx.TransportError as error:
            raise RigwatchError(f"The site at {self.url} stopped answering.") from error
        is_json = response.headers.get("content-type") == "application/json"
        if response.is_error:
            raise RigwatchError(
                response.json()["detail"] if is_json else "The site failed; see its log."
            )
        return response.json() if is_json else response.content

    def see_to(self, job: dict[str, Any]) -> None:
        """The site runs every job."""


def running_site(home: Home) -> _Remote | None:
    """Only meaningful while another process holds the home's lock."""
    address = Address.read(home)
    remote = _Remote(address) if address else None
    return remote if remote and remote.is_listening() else None


@contextmanager
def connect(home: Home) -> Iterator[Connection]:
    lock, started, told = home.owner_lock(), time.monotonic(), False
    while True:
        try:
            lock.acquire(blocking=False)
            break
        except Timeout:
            if remote := running_site(home):
                yield remote
                return
        if not told and time.monotonic() - started > _PATIENCE_S:
            print(f"Waiting for another rigwatch command on {home.root}.", file=sys.stderr)
            told = True
        time.sleep(_POLL_S)
    try:
        from rigwatch.core.actions.site import local_actor, open_site

        with open_site(home) as site:
            yield _Own(local_actor(site))
    finally:
        lock.release()
