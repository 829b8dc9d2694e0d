"""A runtime that does what each prompt says. The other puppets do the same."""

import asyncio
import contextlib
import os
import sys

print("printed before the kit was imported")

from turndrill.adapter import BlockingSession, Refused, Session, serve  # noqa: E402


class Shared:
    def state(self):
        return {"history": [{"role": "user", "text": "hi"}], "trigger": self.trigger()}

    def begin(self, text):
        os.write(1, b"written as C code would\n")
        if text == "fail":
            raise RuntimeError("outer") from ValueError("inner")
        if text == "refuse":
            raise Refused("no disk", {"type": "storage"})
        if text == "late":
            self.show("waiting")
        return text == "late"

    def end(self, result):
        self.show("")
        self.show(result)
        self.discard()
        return {"status": "completed", "text": self.settings["providers"][0]["model"]["id"]}


class Async(Shared, Session):
    async def prompt(self, prompt):
        if self.begin(prompt["text"]):
            with contextlib.suppress(asyncio.CancelledError):
                await asyncio.Event().wait()
            return {"status": "completed", "text": "ignored the cancel"}
        approval = await self.approve("f", {"n": 1}, "c1")
        return self.end(await self.call_tool("f", approval["arguments"], "c1"))


class Blocking(Shared, BlockingSession):
    def prompt(self, prompt):
        if self.begin(prompt["text"]):
            self.cancelled.wait()
            return {"status": "completed", "text": "ignored the cancel"}
        approval = self.approve("f", {"n": 1}, "c1")
        return self.end(self.call_tool("f", approval["arguments"], "c1"))


serve(
    {"name": "puppet", "dialects": ["gemini"], "capabilities": {"resume": "native", "switch": sys.argv[2]}},
    {"async": Async, "blocking": Blocking}[sys.argv[1]],
)
