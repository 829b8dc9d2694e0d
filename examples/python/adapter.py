"""A turndrill adapter. To test your own runtime, call it in place of Agent and declare what it can do."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parent / "../../kits/python"))  # lets this example run with nothing installed

from agent import Agent, Unfinished
from turndrill.adapter import BlockingSession, serve
from turndrill.protocol import Outcome, Prompt


class MySession(BlockingSession):  # for a runtime that uses asyncio, extend Session instead
    def open(self) -> None:
        primary = self.settings["providers"][0]
        self.agent = Agent(primary["base_url"], primary["api_key"], self.settings["system"], self.settings["tools"])

    def prompt(self, prompt: Prompt) -> Outcome:
        try:
            answer = self.agent.ask(
                prompt["text"],
                model=self.settings["providers"][0]["model"]["id"],
                run_tool=self.call_tool,
                show=self.show,
                max_steps=self.settings["max_steps"],
            )
        except Unfinished as reason:  # the kit reports any other exception as `failed`
            return {"status": "incomplete", "error": {"message": str(reason)}}
        return {"status": "completed", "text": answer}


serve(
    {
        "name": "my-python-agent",
        "dialects": ["openai-chat"],
        "capabilities": {"streaming": "native", "switch": "glue"},
        "max_sessions": 32,
    },
    MySession,
)
