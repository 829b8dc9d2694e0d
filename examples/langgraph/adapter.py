"""LangGraph for Python, through create_agent and its middleware, used as its documentation shows."""

import os
from typing import Any

from langchain.agents import create_agent, middleware
from langchain_core.tools import StructuredTool, ToolException
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from turndrill.adapter import Session, serve, versions
from turndrill.protocol import Outcome, Prompt, Provider, Tool

os.environ.update(LANGSMITH_TRACING="false", LANGSMITH_TRACING_V2="false", LANGCHAIN_TRACING_V2="false")


class GraphSession(Session):
    def open(self) -> None:
        self.checkpointer = InMemorySaver()

    def connect(self, provider: Provider) -> ChatOpenAI:
        return ChatOpenAI(
            model=provider["model"]["id"],
            base_url=provider["base_url"],
            api_key=provider["api_key"],
            use_responses_api=provider["dialect"] == "openai-responses",
            max_retries=self.settings["retry"]["max_attempts"] - 1,
            stream_usage=True,
            metadata={"provider": provider["name"]},
        )

    def hosted(self, tool: Tool) -> StructuredTool:
        async def run(**arguments: Any) -> str:
            result = await self.run_tool(tool["name"], arguments)
            if result.get("is_error"):
                raise ToolException(result["content"])
            return result["content"]

        described = {"name": tool["name"], "description": tool["description"], "args_schema": tool["parameters"]}
        return StructuredTool(**described, coroutine=run, handle_tool_error=True)

    async def prompt(self, prompt: Prompt) -> Outcome:
        primary, *fallbacks = map(self.connect, self.settings["providers"])
        kept = ("tokens", self.trigger() * 3 // 10)  # the default of 20 messages need not fit a small window
        layers = [middleware.SummarizationMiddleware(primary, trigger=("tokens", self.trigger()), keep=kept)]
        layers += [middleware.ModelFallbackMiddleware(*fallbacks)] if fallbacks else []
        tools, system = [self.hosted(tool) for tool in self.settings["tools"]], self.settings["system"] or None
        agent = create_agent(primary, tools, system_prompt=system, middleware=layers, checkpointer=self.checkpointer)
        config = {"configurable": {"thread_id": "only"}, "recursion_limit": 3 * self.settings["max_steps"]}
        request = {"messages": [{"role": "user", "content": prompt["text"]}]}
        asked = showing = ""  # the provider that last spoke, and the one whose unfinished reply is being shown
        async for mode, chunk in agent.astream(request, config, stream_mode=["messages", "values"]):
            if mode == "values":
                reply, showing = chunk["messages"][-1], ""
            elif chunk[1]["langgraph_node"] == "model":
                asked = chunk[1]["provider"]
                if showing not in ("", asked):
                    self.discard()
                showing = asked
                self.show(chunk[0].text)
        reason = reply.response_metadata.get("finish_reason") or reply.response_metadata.get("status")
        if reason in ("stop", "stopstop", "tool_calls", "completed"):  # a reason that is sent twice is joined
            return {"status": "completed", "text": reply.text, "provider": asked}
        return {"status": "incomplete", "text": reply.text, "error": {"message": f"stop reason: {reason}"}}


libraries = versions("langgraph", "langchain", "langchain-core", "langchain-openai", "openai")
serve(
    {
        "name": "langgraph",
        "version": libraries["langgraph"],
        "libraries": libraries,
        "dialects": ["openai-chat", "openai-responses"],
        "capabilities": {
            "streaming": "native",
            "fallback": "native",
            "retry": "native",
            "cancel": "native",
            "compaction": "native",
            "switch": "glue",
        },
        "policy": {"no_fallback_on": ["refusal", "empty", "limit"], "summarizes": True, "fixed_backoff_ms": 500},
        "max_sessions": 32,
    },
    GraphSession,
)
