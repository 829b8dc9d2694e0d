"""A plain client of LangGraph, for docs/reproductions.md. Usage: repro.py openai-chat|openai-responses"""

import asyncio
import os
import sys

from langchain.agents import create_agent
from langchain.agents.middleware import SummarizationMiddleware
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver

os.environ.update(LANGSMITH_TRACING="false", LANGSMITH_TRACING_V2="false", LANGCHAIN_TRACING_V2="false")
model = ChatOpenAI(
    model="a-model",
    base_url=os.environ.get("FAKES", "http://127.0.0.1:8787") + "/v1",
    api_key="sk-dummy-secret-key",
    use_responses_api=sys.argv[1] == "openai-responses",
    streaming=True,
)


def refund(order: str, cents: int) -> str:
    """Refund an order."""
    print("refund ran:", order, cents)
    return "done"


async def slow() -> str:
    """Outlast the user's patience."""
    return await asyncio.sleep(60, "done")


def read() -> str:
    """Read a page."""
    return "A line of a long page. " * 200


async def main() -> None:
    summaries = SummarizationMiddleware(model, trigger=("tokens", 10_000), keep=("tokens", 3000))
    agent = create_agent(model, [refund, slow, read], middleware=[summaries], checkpointer=InMemorySaver())
    for prompt in ("Refund order A-17.", "Thanks."):
        try:
            run = agent.ainvoke({"messages": [("user", prompt)]}, {"configurable": {"thread_id": "1"}})
            last = (await asyncio.wait_for(run, timeout=10))["messages"][-1]
            reason = last.response_metadata.get("finish_reason") or last.response_metadata.get("status")
            print(f"answer ({reason or 'no stop reason'}):", last.text)
        except Exception as error:
            print("error:", repr(error))


asyncio.run(main())
