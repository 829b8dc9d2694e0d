"""How the mended service asks its model: it takes only a finished reply, and retries what a retry can cure."""

import json
import time
from collections.abc import Iterator
from email.utils import parsedate_to_datetime

import httpx
import openai
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables import Runnable

# Short, to keep the example quick. A real model needs far longer.
REPLY_SECONDS = 3.0
# Together these outlast an outage of three seconds.
PAUSES = (0.2, 0.8, 2.4)


class BrokenStream(Exception):
    """The reply ended before the provider said why."""


class NoAnswer(Exception):
    """The model stopped short, or said nothing. The same request would end the same way."""


class Deadline(httpx.SyncByteStream):
    """Ends a response that takes too long. The client's timeout does not, while keepalives arrive."""

    def __init__(self, response: httpx.Response) -> None:
        self.stream, self.ends = response.stream, time.monotonic() + REPLY_SECONDS
        response.stream = self

    def __iter__(self) -> Iterator[bytes]:
        for chunk in self.stream:
            if time.monotonic() > self.ends:
                raise BrokenStream
            yield chunk

    def close(self) -> None:
        self.stream.close()


def client() -> httpx.Client:
    return httpx.Client(event_hooks={"response": [Deadline]})


def ask(model: Runnable, messages: list[BaseMessage]) -> AIMessage:
    for pause in PAUSES:
        try:
            return finished_reply(model, messages)
        except openai.APIStatusError as error:
            if error.code == "insufficient_quota" or (error.status_code < 500 and error.status_code != 429):
                raise
            time.sleep(max(pause, asked_wait(error.response.headers)))
        except (BrokenStream, openai.APIError, httpx.TransportError, json.JSONDecodeError):
            time.sleep(pause)
    return finished_reply(model, messages)


def finished_reply(model: Runnable, messages: list[BaseMessage]) -> AIMessage:
    reply = model.invoke(messages)
    finish = reply.response_metadata.get("finish_reason")
    if finish is None:
        raise BrokenStream
    if finish not in ("stop", "tool_calls") or not (reply.text or reply.tool_calls):
        raise NoAnswer(finish)
    return reply


def asked_wait(headers: httpx.Headers) -> float:
    if "retry-after-ms" in headers:
        return float(headers["retry-after-ms"]) / 1000
    wait = headers.get("retry-after", "0")
    return float(wait) if wait.isdigit() else parsedate_to_datetime(wait).timestamp() - time.time()
