"""The actions that the API and the command line offer. To add one, name it here."""

import inspect
from collections.abc import Callable
from functools import cache
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, get_type_hints

from pydantic import BaseModel, ConfigDict, create_model
from pydantic_core import to_jsonable_python

if TYPE_CHECKING:
    from rigwatch.core.actions.site import Actor

# Each is loaded on first use, so that a quick command stays quick.
OPERATIONS = {
    "status": "status",
    "build_demo": "importing",
    "import_files": "importing",
    "analyse": "settings",
    "list_channels": "settings",
    "set_roles": "settings",
    "set_thresholds": "settings",
    "set_target_hours": "settings",
    "set_limits": "settings",
    "close_test": "settings",
    "list_findings": "findings",
    "tag": "tags",
    "handle_findings": "tags",
    "repair": "tags",
    "history": "logbook",
    "undo": "logbook",
    "export": "export",
    "export_status": "export",
    "get_job": "jobs",
    "list_jobs": "jobs",
    "cancel_job": "jobs",
    "retry_job": "jobs",
}


def action_of(operation: str) -> Callable[..., Any]:
    return resolve_name(f"rigwatch.core.actions.{OPERATIONS[operation]}:{operation}")


@cache
def arguments_of(operation: str) -> type[BaseModel]:
    """The action's own parameters, less the actor."""
    action = action_of(operation)
    hints = get_type_hints(action)
    fields: dict[str, Any] = {
        own.name: (hints[own.name], ... if own.default is own.empty else own.default)
        for own in list(inspect.signature(action).parameters.values())[1:]
    }
    return create_model(operation, __config__=ConfigDict(extra="forbid"), **fields)


def perform(actor: "Actor", operation: str, arguments: BaseModel) -> Any:
    """A file as bytes, and anything else as plain JSON values."""
    result = action_of(operation)(actor, **dict(arguments))
    return result if isinstance(result, bytes) else to_jsonable_python(result)
