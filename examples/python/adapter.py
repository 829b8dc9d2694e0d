"""A template adapter: the protocol on stdio, around a tiny agent loop for openai-chat.

To test your own runtime, replace the body of Session and edit DECLARATION.
"""

import http.client
import itertools
import json
import queue
import sys
import threading
import time
import traceback
import urllib.error
import urllib.request
from email.message import Message
from email.utils import parsedate_to_datetime
from typing import Any

Json = dict[str, Any]

DECLARATION: Json = {
    "protocol_version": 1,
    "name": "python-template",
    "dialects": ["openai-chat"],
    "capabilities": {"retry": "native"},
    "max_sessions": 32,
}

LONGEST_WAIT_S = 60  # a provider that asks for more fails the prompt


class ProviderError(Exception):
    def __init__(self, message: str, passing: bool) -> None:
        super().__init__(message)
        self.passing = passing  # whether waiting may cure it


class Session:
    """The runtime under test."""

    def __init__(self, settings: Json, harness: "Harness") -> None:
        self.settings = settings
        self.harness = harness
        self.provider: Json = settings["providers"][0]
        self.history: list[Json] = [{"role": "system", "content": settings["system"]}] if settings["system"] else []
        self.not_before = 0.0

    def prompt(self, text: str) -> Json:
        self.history.append({"role": "user", "content": text})
        try:
            for _ in range(self.settings["max_steps"]):
                choice = self.ask()
                reply, reason = choice["message"], choice.get("finish_reason")
                answer, calls = reply.get("content") or "", reply.get("tool_calls") or []
                if reason not in ("stop", "tool_calls") or not (answer.strip() or calls):
                    message = f"no whole answer (finish reason: {reason})"
                    return {"status": "incomplete", "text": answer, "error": {"message": message}}
                # Parse every call before running any, so that a bad one leaves no half-done step.
                arguments = [json.loads(call["function"]["arguments"] or "{}") for call in calls]
                kept = {key: reply[key] for key in ("content", "tool_calls", "reasoning_content") if reply.get(key)}
                self.history += [{"role": "assistant", **kept}, *map(self.run_tool, calls, arguments)]
                if not calls:
                    return {"status": "completed", "text": answer}
        except (ProviderError, ValueError) as error:
            # Providers quote a key that they refuse.
            return {"status": "failed", "error": {"message": str(error).replace(self.provider["api_key"], "[key]")}}
        return {"status": "incomplete", "error": {"message": "too many steps"}}

    def run_tool(self, call: Json, arguments: Json) -> Json:
        ids = {"session": self.settings["session"], "agent_id": self.settings["agent_id"], "call_id": call["id"]}
        result = self.harness.request("tool/call", {**ids, "name": call["function"]["name"], "arguments": arguments})
        return {"role": "tool", "tool_call_id": call["id"], "content": result["content"]}

    def ask(self) -> Json:
        retry = self.settings["retry"]
        for attempt in range(retry["max_attempts"] - 1):
            try:
                return self.post()
            except ProviderError as error:
                if not error.passing:
                    raise
                time.sleep(retry["backoff_ms"] / 1000 * 2**attempt)
        return self.post()

    def post(self) -> Json:
        wait = self.not_before - time.monotonic()
        if wait > LONGEST_WAIT_S:
            raise ProviderError(f"the provider asked for a wait of {wait:.0f} s", passing=False)
        time.sleep(max(wait, 0))
        body: Json = {"model": self.provider["model"]["id"], "messages": self.history}
        if self.settings["tools"]:
            body["tools"] = [{"type": "function", "function": tool} for tool in self.settings["tools"]]
        headers = {"Authorization": f"Bearer {self.provider['api_key']}", "Content-Type": "application/json"}
        request = urllib.request.Request(self.provider["base_url"] + "/chat/completions", json.dumps(body).encode(), headers)
        try:
            try:
                with urllib.request.urlopen(request, timeout=self.settings["timeouts"]["idle_ms"] / 1000) as response:
                    reply = json.load(response)
            except urllib.error.HTTPError as error:
                self.not_before = time.monotonic() + asked_wait(error.headers)
                raise http_error(error.code, error.read().decode(errors="replace")) from error
        except (OSError, http.client.HTTPException, ValueError) as error:
            raise ProviderError(f"no whole response: {error}", passing=True) from error
        if not reply.get("choices"):
            raise ProviderError(f"no choices in {reply}", passing=True)
        return reply["choices"][0]


def http_error(status: int, body: str) -> ProviderError:
    hopeless = status == 429 and ('"insufficient_quota"' in body or "Request too large" in body)
    return ProviderError(f"HTTP {status}: {body}", passing=(status in (408, 429) or status >= 500) and not hopeless)


def asked_wait(headers: Message) -> float:
    if "retry-after-ms" in headers:
        return float(headers["retry-after-ms"]) / 1000
    value = headers.get("retry-after", "0")
    return float(value) if value[:1].isdigit() else parsedate_to_datetime(value).timestamp() - time.time()


class Harness:
    """The protocol. Nothing here depends on the runtime."""

    def __init__(self) -> None:
        self.sessions: dict[str, Session] = {}
        self.awaited: dict[int, queue.SimpleQueue[Json]] = {}
        self.ids = itertools.count(1)
        self.writing = threading.Lock()
        self.stdout = sys.stdout
        sys.stdout = sys.stderr  # a stray print must not reach the protocol

    def serve(self) -> None:
        for line in sys.stdin.buffer:
            message = json.loads(line)
            if "method" not in message:
                self.awaited.pop(message["id"]).put(message)
            elif message["method"] == "session/prompt":
                # This loop must go on reading: a prompt waits for its tools' results.
                threading.Thread(target=self.answer, args=(message,), daemon=True).start()
            else:
                self.answer(message)

    def answer(self, request: Json) -> None:
        params = request["params"]
        response: Json = {"result": {}}
        match request["method"]:
            case "initialize":
                response = {"result": DECLARATION}
            case "session/new":
                self.sessions[params["session"]] = Session(params, self)
            case "session/prompt":
                try:
                    response = {"result": self.sessions[params["session"]].prompt(params["text"])}
                except Exception as error:
                    traceback.print_exc()
                    response = {"result": {"status": "failed", "error": {"message": repr(error)}}}
            case "session/close":
                del self.sessions[params["session"]]
            case _:
                response = {"error": {"code": -32601, "message": "method not found"}}
        self.send({"id": request["id"], **response})

    def request(self, method: str, params: Json) -> Json:
        request_id = next(self.ids)
        response = self.awaited[request_id] = queue.SimpleQueue()
        self.send({"id": request_id, "method": method, "params": params})
        return response.get()["result"]

    def send(self, message: Json) -> None:
        with self.writing:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=self.stdout, flush=True)


if __name__ == "__main__":
    Harness().serve()
