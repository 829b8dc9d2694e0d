"""A plain client of the Agents SDK, for docs/reproductions.md.

Usage: repro.py openai-chat|openai-responses [PROMPT...]
SESSION names a file for the history. With CRASH set, the process dies in the tool.
"""

import asyncio
import os
import sys

import agents
from openai import AsyncOpenAI

agents.set_tracing_disabled(True)
client = AsyncOpenAI(base_url=os.environ.get("FAKES", "http://127.0.0.1:8787") + "/v1", api_key="sk-dummy-secret-key")
model = agents.OpenAIChatCompletionsModel if sys.argv[1] == "openai-chat" else agents.OpenAIResponsesModel


@agents.function_tool
def refund(order: str, cents: int) -> str:
    print("refund ran:", order, cents, flush=True)
    if os.environ.get("CRASH"):
        os._exit(1)
    return "done"


async def main() -> None:
    agent = agents.Agent(name="agent", model=model("a-model", client), tools=[refund])
    session = agents.SQLiteSession("1", os.environ.get("SESSION", ":memory:"))
    for prompt in sys.argv[2:] or ("Refund order A-17.", "Thanks."):
        try:
            run = agents.Runner.run_streamed(agent, prompt, session=session)
            async for _ in run.stream_events():
                pass
            print("answer:", run.final_output)
        except Exception as error:
            print("error:", error)


asyncio.run(main())
