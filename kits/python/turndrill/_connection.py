"""JSON-RPC 2.0 on stdio."""

import asyncio
import itertools
import json
import os
import sys
import threading
import traceback
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, NoReturn

Handler = Callable[[str, Any], Awaitable[object]]


class RPCError(Exception):
    """An error that goes to the harness with its own code."""

    def __init__(self, code: int, message: str, data: object = None) -> None:
        super().__init__(message)
        self.code = code
        self.data = data


class Connection:
    """Takes stdout for the protocol. All else that is written there, even by C code or a child, goes to stderr."""

    def __init__(self) -> None:
        self._output = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)
        sys.stdout.flush()  # what libraries printed as they were imported is still in this buffer
        sys.stdout = sys.stderr
        self._writing = threading.Lock()
        self._ids = itertools.count(1)
        self._awaited: dict[int, asyncio.Future[Any]] = {}
        self.loop = asyncio.new_event_loop()

    def notify(self, method: str, params: Mapping[str, object]) -> None:
        """Sends a notification, from any thread."""
        self._send({"method": method, "params": params})

    async def request(self, method: str, params: Mapping[str, object]) -> Any:
        request_id = next(self._ids)
        response = self._awaited[request_id] = self.loop.create_future()
        try:
            self._send({"id": request_id, "method": method, "params": params})
            return await response
        finally:
            del self._awaited[request_id]

    def listen(self, handler: Handler) -> NoReturn:
        """Answers requests, several at once, and ends the process when stdin ends."""
        asyncio.set_event_loop(self.loop)
        threading.Thread(target=self._read, args=(handler,), daemon=True).start()
        self.loop.run_forever()
        os._exit(1)

    def _read(self, handler: Handler) -> None:
        status = 1
        try:
            for line in filter(bytes.strip, sys.stdin.buffer):
                asyncio.run_coroutine_threadsafe(self._receive(json.loads(line), handler), self.loop)
            status = 0
        except ValueError:
            traceback.print_exc()
        finally:
            # A usual exit would wait for the threads of prompts that nobody wants any more.
            sys.stderr.flush()
            os._exit(status)

    async def _receive(self, message: dict[str, Any], handler: Handler) -> None:
        if "method" not in message:
            response = self._awaited.get(message["id"])
            if response and not response.done():
                if "error" in message:
                    response.set_exception(RPCError(message["error"]["code"], message["error"]["message"]))
                else:
                    response.set_result(message["result"])
            return
        try:
            self._answer(message, result=await handler(message["method"], message.get("params")) or {})
        except RPCError as error:
            self._answer(message, error={"code": error.code, "message": str(error), "data": error.data})
        except Exception as error:
            traceback.print_exc()
            self._answer(message, error={"code": -32603, "message": repr(error)})

    def _answer(self, request: dict[str, Any], **response: object) -> None:
        if "id" in request:
            self._send({"id": request["id"], **response})

    def _send(self, message: Mapping[str, object]) -> None:
        line = json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n"
        with self._writing:
            self._output.write(line)
            self._output.flush()
