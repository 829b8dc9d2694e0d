"""The OpenAI Agents SDK with its SQLite session, used as its documentation shows."""

import asyncio
import json
from typing import Any

import agents
from openai import AsyncOpenAI
from turndrill.adapter import Session, ToolError, serve, versions
from turndrill.protocol import Outcome, Prompt, Tool

agents.set_tracing_disabled(True)
closing: set[asyncio.Task[None]] = set()


class AgentsSession(Session):
    def open(self) -> None:
        primary, folder = self.settings["providers"][0], self.settings.get("state_dir")
        self.history = agents.SQLiteSession("only", f"{folder}/history.db" if folder else ":memory:")
        self.client = AsyncOpenAI(
            base_url=primary["base_url"],
            api_key=primary["api_key"],
            max_retries=self.settings["retry"]["max_attempts"] - 1,
            timeout=self.settings["timeouts"]["idle_ms"] / 1000,
        )

    def close(self) -> None:
        self.history.close()
        # A client that is left to the garbage collector can close a socket that another session has by then.
        task = asyncio.create_task(self.client.close())
        closing.add(task)
        task.add_done_callback(closing.discard)

    def hosted(self, tool: Tool) -> agents.FunctionTool:
        async def invoke(call: Any, arguments: str) -> str:
            try:
                return await self.call_tool(tool["name"], json.loads(arguments or "{}"), call.tool_call_id)
            except (ToolError, ValueError) as error:  # as @function_tool does
                return str(agents.default_tool_error_function(call, error))

        limit = self.settings["timeouts"]["tool_ms"] / 1000
        return agents.FunctionTool(
            tool["name"],
            tool["description"],
            tool["parameters"],
            invoke,
            strict_json_schema=False,
            timeout_seconds=limit,
        )

    async def prompt(self, prompt: Prompt) -> Outcome:
        primary = self.settings["providers"][0]
        chat = primary["dialect"] == "openai-chat"
        model = agents.OpenAIChatCompletionsModel if chat else agents.OpenAIResponsesModel
        agent = agents.Agent(
            name="agent",
            instructions=self.settings["system"] or None,
            model=model(primary["model"]["id"], self.client),
            tools=[self.hosted(tool) for tool in self.settings["tools"]],
        )
        run = agents.Runner.run_streamed(
            agent, prompt["text"], session=self.history, max_turns=self.settings["max_steps"]
        )
        async for event in run.stream_events():  # which cancels the run when this task is cancelled
            if event.type == "raw_response_event" and event.data.type == "response.output_text.delta":
                self.show(event.data.delta)
        return {"status": "completed", "text": run.final_output}  # a run has no stop reason: it returns or raises


libraries = versions("openai-agents", "openai")
serve(
    {
        "name": "openai-agents",
        "version": libraries["openai-agents"],
        "libraries": libraries,
        "dialects": ["openai-chat", "openai-responses"],
        "capabilities": {
            "streaming": "native",
            "retry": "native",
            "idle_timeout": "native",
            "tool_timeout": "native",
            "cancel": "native",
            "resume": "native",
            "switch": "glue",
        },
        "policy": {"after_output": "fail", "fixed_backoff_ms": 500},
        "max_sessions": 32,
    },
    AgentsSession,
)
