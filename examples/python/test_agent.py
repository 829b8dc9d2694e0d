"""A test against the fake providers, with no adapter. It fails if they find a defect, whatever it asserts."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parent / "../../kits/python"))  # lets this example run with nothing installed

import pytest
from agent import Agent, Unfinished

pytest_plugins = ["turndrill.testing"]  # not needed once the kit is installed


def test_a_cut_call_refunds_nothing(fakes):
    fakes.script("""
rules:
  - reply: {call: {name: refund, arguments: {order: A-17, cents: 1250}}}
    fault: early_end@arguments
""")
    refund = {"name": "refund", "description": "Refund an order.", "parameters": {"type": "object", "properties": {}}}
    agent = Agent(fakes.base_urls["openai-chat"], fakes.key, system="", tools=[refund])
    runs = []

    def run_tool(name, arguments, _call_id):
        runs.append({"name": name, "arguments": arguments})
        return "done"

    with pytest.raises(Unfinished) as error:
        agent.ask("Refund order A-17", model="gpt-5", run_tool=run_tool)
    fakes.outcome("incomplete", error=str(error.value), tool_runs=runs)
