"""The classes that an adapter extends."""

import asyncio
import concurrent.futures
import threading
from collections.abc import Coroutine, Mapping
from typing import Any, cast

from ._connection import Connection, RPCError
from .protocol import Approval, Configure, EventType, Model, NewSession, Outcome, Prompt, Refusal, ToolResult


class Refused(RPCError):
    """Raise this to refuse a session, a prompt or a switch."""

    def __init__(self, message: str, data: Refusal) -> None:
        super().__init__(-32000, message, data)


class ToolError(Exception):
    """A tool reported an error. The text is the tool's own."""


class Cancelled(Exception):
    """A cancel ended a BlockingSession's wait for a tool or an approval."""


class BaseSession:
    """What Session and BlockingSession share."""

    def __init__(self, settings: NewSession, connection: Connection) -> None:
        self.settings = settings
        """The params of session/new. A switch replaces them, so read them afresh for each prompt."""
        self.cancelled = threading.Event()
        """Set when the user cancels the running prompt or the session closes."""
        self._connection = connection

    def open(self) -> None:
        """Override this to set the runtime up."""

    def close(self) -> None:
        """Override this to release the runtime."""

    def state(self) -> Mapping[str, object]:
        """For `state`: return `history`, and any other field of protocol.State. The kit fills in the rest."""
        raise RPCError(-32601, "the session has no state()")

    def configure(self, change: Configure) -> None:
        """For a native `switch`: make the change, or raise Refused. Without it the kit changes the settings."""
        raise NotImplementedError

    def show(self, text: str) -> None:
        """Reports more of the answer as shown to the user."""
        if text:
            self.emit("text", text=text)

    def discard(self) -> None:
        """Withdraws the text of the unfinished reply."""
        self.emit("discard")

    def emit(self, event: EventType, /, **fields: object) -> None:
        """Sends any other event, with the fields of protocol.Event."""
        self._connection.notify("session/event", {"session": self.settings["session"], "type": event, **fields})

    def trigger(self, model: Model | None = None) -> int:
        """The input tokens at which to compact for a model, by default the primary's."""
        context = self.settings["context"]
        window = (model or self.settings["providers"][0]["model"]).get("window")
        return min(context["ceiling"], window * context["trigger_percent"] // 100) if window else context["ceiling"]

    async def _ask(self, method: str, name: str, arguments: Mapping[str, Any], call_id: str) -> Any:
        ids = {"session": self.settings["session"], "agent_id": self.settings["agent_id"], "call_id": call_id}
        return await self._connection.request(method, {**ids, "name": name, "arguments": arguments})

    def _start(self, prompt: Prompt) -> "asyncio.Future[Outcome]":
        raise NotImplementedError

    def _interrupt(self, running: "asyncio.Future[Outcome]") -> None:
        raise NotImplementedError


class Session(BaseSession):
    """One session of a runtime that uses asyncio. A cancel cancels the task that runs the prompt."""

    async def prompt(self, prompt: Prompt) -> Outcome:
        """Runs one prompt. What this raises becomes a `failed` outcome, or a `cancelled` one after a cancel."""
        raise NotImplementedError

    async def call_tool(self, name: str, arguments: Mapping[str, Any], call_id: str = "") -> str:
        """Runs a tool in the harness. Raises ToolError if the tool reports an error."""
        return _content(await self.run_tool(name, arguments, call_id))

    async def run_tool(self, name: str, arguments: Mapping[str, Any], call_id: str = "") -> ToolResult:
        """Like call_tool, but gives the whole result, with its images and its mark of error."""
        return cast(ToolResult, await self._ask("tool/call", name, arguments, call_id))

    async def approve(self, name: str, arguments: Mapping[str, Any], call_id: str = "") -> Approval:
        """Asks the user about a call to a tool in `needs_approval`."""
        return cast(Approval, await self._ask("tool/approve", name, arguments, call_id))

    def _start(self, prompt: Prompt) -> "asyncio.Future[Outcome]":
        return asyncio.ensure_future(self.prompt(prompt))

    def _interrupt(self, running: "asyncio.Future[Outcome]") -> None:
        running.cancel()


class BlockingSession(BaseSession):
    """One session of a runtime that blocks. Each prompt has a thread, which must watch `cancelled` itself."""

    def prompt(self, prompt: Prompt) -> Outcome:
        """Runs one prompt. What this raises becomes a `failed` outcome, or a `cancelled` one after a cancel."""
        raise NotImplementedError

    def call_tool(self, name: str, arguments: Mapping[str, Any], call_id: str = "") -> str:
        """Runs a tool in the harness. Raises ToolError if the tool reports an error."""
        return _content(self.run_tool(name, arguments, call_id))

    def run_tool(self, name: str, arguments: Mapping[str, Any], call_id: str = "") -> ToolResult:
        """Like call_tool, but gives the whole result, with its images and its mark of error."""
        return cast(ToolResult, self._wait(self._ask("tool/call", name, arguments, call_id)))

    def approve(self, name: str, arguments: Mapping[str, Any], call_id: str = "") -> Approval:
        """Asks the user about a call to a tool in `needs_approval`."""
        return cast(Approval, self._wait(self._ask("tool/approve", name, arguments, call_id)))

    def _wait(self, request: Coroutine[Any, Any, object]) -> object:
        response = asyncio.run_coroutine_threadsafe(request, self._connection.loop)
        while not concurrent.futures.wait([response], timeout=0.05).done:
            if self.cancelled.is_set():
                response.cancel()
                raise Cancelled
        return response.result()

    def _start(self, prompt: Prompt) -> "asyncio.Future[Outcome]":
        return asyncio.ensure_future(asyncio.to_thread(self.prompt, prompt))

    def _interrupt(self, running: "asyncio.Future[Outcome]") -> None:
        """A thread cannot be stopped from outside, and to answer `cancelled` while it runs would hide that."""


def _content(result: ToolResult) -> str:
    if result.get("is_error"):
        raise ToolError(result["content"])
    return result["content"]
