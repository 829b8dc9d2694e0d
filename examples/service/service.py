"""A refund service on LangGraph, written the ordinary way. It has four bugs, which --mended repairs.

POST /jobs takes {"id": ..., "message": ...} and answers {"answer": ...}. A queue delivers a job again after a 500.
"""

import json
import os
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import careful
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from langchain_core.runnables import Runnable, RunnableConfig
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

MENDED = "--mended" in sys.argv
LEDGER = Path(os.environ.get("LEDGER", "ledger.jsonl"))
ledger_lock = threading.Lock()

if MENDED:
    model = ChatOpenAI(
        model="gpt-5-mini", streaming=True, max_retries=0, timeout=careful.REPLY_SECONDS, http_client=careful.client()
    )
else:
    model = ChatOpenAI(model="gpt-5-mini", streaming=True, max_retries=4)


def ask(speaker: Runnable, messages: list[BaseMessage]) -> AIMessage:
    # Bugs 1 to 3: invoke() returns whatever arrived, and completes a call's unfinished JSON.
    return careful.ask(speaker, messages) if MENDED else speaker.invoke(messages)


@tool
def ask_policy(question: str) -> str:
    """Ask the policy expert whether a refund is allowed."""
    return str(ask(model, [SystemMessage("You are the shop's policy expert."), HumanMessage(question)]).text)


@tool
def refund(order: str, cents: int, config: RunnableConfig) -> str:
    """Pay money back for an order."""
    entry = {"tool": "refund", "job": config["configurable"]["job"], "order": order, "cents": cents}
    line = json.dumps(entry) + "\n"
    with ledger_lock, LEDGER.open("a+") as ledger:
        ledger.seek(0)
        paid = any((old["job"], old["order"]) == (entry["job"], order) for old in map(json.loads, ledger))
        # Bug 4: a job that is delivered again pays again.
        if not (MENDED and paid):
            ledger.write(line)
    return f"Paid {cents} cents back for order {order}."


TOOLS = [ask_policy, refund]
clerk = model.bind_tools(TOOLS)


def think(state: MessagesState) -> MessagesState:
    system = SystemMessage("You handle refunds. Check the policy before you pay.")
    return {"messages": [ask(clerk, [system, *state["messages"]])]}


builder = StateGraph(MessagesState)
builder.add_node("think", think)
builder.add_node("tools", ToolNode(TOOLS))
builder.add_edge(START, "think")
builder.add_conditional_edges("think", tools_condition)
builder.add_edge("tools", "think")
graph = builder.compile()


class Jobs(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        try:
            job = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            state = graph.invoke({"messages": [HumanMessage(job["message"])]}, {"configurable": {"job": job["id"]}})
            self.respond(200, {"answer": state["messages"][-1].text})
        except Exception as error:
            # Only the type is given, since a provider's error may quote the key.
            self.respond(500, {"error": type(error).__name__})

    def respond(self, status: int, body: dict[str, str]) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(os.environ.get("PORT", "8080"))), Jobs).serve_forever()
