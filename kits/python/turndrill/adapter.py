"""The kit for an adapter: extend Session or BlockingSession, and give your class to serve().

Importing this module takes stdout for the protocol. All else that is printed goes to stderr.
"""

from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from typing import Any, NoReturn

from ._connection import Connection, RPCError
from ._handler import Handler
from ._session import BlockingSession, Cancelled, Refused, Session, ToolError
from .protocol import Declaration

__all__ = ["BlockingSession", "Cancelled", "Refused", "Session", "ToolError", "serve", "versions"]

_connection = Connection()


def serve(declaration: Declaration, session: type[Session] | type[BlockingSession]) -> NoReturn:
    """Speaks the protocol on stdio, and ends the process when stdin ends."""
    handlers: dict[str, Handler] = {}

    def find(params: dict[str, Any]) -> Handler:
        if params["session"] not in handlers:
            raise RPCError(-32602, f"no session {params['session']}")
        return handlers[params["session"]]

    async def handle(method: str, params: Any) -> object:
        match method:
            case "initialize":
                return {"protocol_version": 1, **declaration}
            case "session/new":
                handlers[params["session"]] = Handler(session(params, _connection), declaration.get("capabilities", {}))
            case "session/prompt":
                return await find(params).prompt(params)
            case "session/cancel":
                find(params).cancel()
            case "session/configure":
                find(params).configure(params)
            case "session/state":
                return find(params).state()
            case "session/close":
                find(params).close()
                del handlers[params["session"]]
            case _:
                raise RPCError(-32601, f"no method {method}")
        return None

    # Threads start only as needed. asyncio's own pool has so few that prompts would queue, and miss their time limits.
    _connection.loop.set_default_executor(ThreadPoolExecutor(max_workers=1024))
    _connection.listen(handle)


def versions(*packages: str) -> dict[str, str]:
    """The installed version of each package, for the declaration's `libraries`."""
    return {package: version(package) for package in packages}
