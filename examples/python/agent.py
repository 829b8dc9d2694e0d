"""A tiny agent for OpenAI's Chat API, which stands in for your own runtime."""

import json
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

Json = dict[str, Any]
RunTool = Callable[[str, Json, str], str]


class Unfinished(Exception):
    """The model stopped short of an answer."""


class Agent:
    def __init__(self, base_url: str, key: str, system: str, tools: Sequence[Mapping[str, object]]) -> None:
        self.url = f"{base_url}/chat/completions"
        self.key = key
        self.tools = [{"type": "function", "function": tool} for tool in tools]
        self.history: list[Json] = [{"role": "system", "content": system}] if system else []

    def ask(
        self, text: str, model: str, run_tool: RunTool, show: Callable[[str], None] = print, max_steps: int = 20
    ) -> str:
        self.history.append({"role": "user", "content": text})
        for _ in range(max_steps):
            reply = self.reply(model, show)
            self.history += [reply, *(result_of(call, run_tool) for call in reply.get("tool_calls", []))]
            if "tool_calls" not in reply:
                return str(reply["content"])
        raise Unfinished("too many steps")

    def reply(self, model: str, show: Callable[[str], None]) -> Json:
        reply: Json = {"role": "assistant", "content": ""}
        calls: list[Json] = []
        by_index: dict[int, Json] = {}
        reason = None
        for choice in self.stream(model):
            delta, reason = choice["delta"], choice.get("finish_reason") or reason
            if delta.get("content"):
                show(delta["content"])
            for field in ("content", "reasoning_content"):
                if delta.get(field):
                    reply[field] = reply.get(field, "") + delta[field]
            for piece in delta.get("tool_calls") or []:
                # A new index or id starts a call. Vendors do not agree on how to number them.
                call = by_index.get(piece.get("index"))
                if call is None or piece.get("id") not in (None, "", call["id"]):
                    call = {"id": piece.get("id") or "", "type": "function", "function": {"name": "", "arguments": ""}}
                    if "extra_content" in piece:  # Google's signature, which it wants back
                        call["extra_content"] = piece["extra_content"]
                    calls.append(call)
                    by_index[piece.get("index")] = call
                call["function"]["name"] = piece["function"].get("name") or call["function"]["name"]
                more = piece["function"].get("arguments") or ""
                if not (more == call["function"]["arguments"] and is_json(more)):  # some vendors repeat the whole
                    call["function"]["arguments"] += more
        if reason not in ("stop", "tool_calls") or not (reply["content"].strip() or calls):
            raise Unfinished(f"no whole answer (finish reason: {reason})")
        return {**reply, "tool_calls": calls} if calls else reply

    def stream(self, model: str) -> Iterator[Json]:
        body = {
            "model": model,
            "messages": self.history,
            "stream": True,
            **({"tools": self.tools} if self.tools else {}),
        }
        headers = {"Authorization": f"Bearer {self.key}", "Content-Type": "application/json"}
        try:
            with urllib.request.urlopen(urllib.request.Request(self.url, json.dumps(body).encode(), headers)) as lines:
                data = b""
                for line in lines:
                    if line.startswith(b"data:"):
                        data += line[5:]
                    elif data.strip() == b"[DONE]":
                        return
                    elif data and not line.strip():  # a blank line ends an event
                        chunk, data = json.loads(data), b""
                        if "error" in chunk:
                            raise RuntimeError(chunk["error"]["message"])
                        yield from chunk["choices"]
        except urllib.error.HTTPError as error:
            said = error.read().decode(errors="replace").replace(self.key, "[key]")  # gateways quote a refused key
            raise RuntimeError(f"HTTP {error.code}: {said}") from None


def result_of(call: Json, run_tool: RunTool) -> Json:
    if not is_json(call["function"]["arguments"] or "{}"):
        call["function"]["arguments"] = "{}"  # some providers refuse a history that holds them
        return {"role": "tool", "tool_call_id": call["id"], "content": "Error: the arguments are not JSON"}
    try:
        content = run_tool(call["function"]["name"], json.loads(call["function"]["arguments"] or "{}"), call["id"])
    except Exception as error:
        content = f"Error: {error}"
    return {"role": "tool", "tool_call_id": call["id"], "content": content}


def is_json(text: str) -> bool:
    try:
        json.loads(text)
    except ValueError:
        return False
    return True
