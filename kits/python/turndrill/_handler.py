"""Answers the harness's requests about one session.

It passes on what the runtime does and mends none of it: a late event or a leaked key is a finding, which the kit
must not hide.
"""

import asyncio
import json
import traceback
from pathlib import Path

from ._session import BaseSession, Refused
from .protocol import Capability, Configure, Model, NewSession, Outcome, Prompt, Provider, Reasoning, Report, Support

EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")


class Handler:
    def __init__(self, session: BaseSession, capabilities: dict[Capability, Support]) -> None:
        self.session = session
        self.running: asyncio.Future[Outcome] | None = None
        self.reports: list[Report] = []
        self.file: Path | None = None  # where switches and reports are saved, if the kit makes them
        self.switches_itself = type(session).configure is not BaseSession.configure
        if capabilities.get("switch") == "native" and not self.switches_itself:
            raise TypeError('The session has no configure(), so the kit would make its switches. Declare it "glue".')
        folder = session.settings.get("state_dir")
        if folder and "resume" in capabilities and capabilities.get("switch") != "native":
            self.file = Path(folder, "turndrill-kit.json")
            if session.settings.get("resume"):
                self.restore(self.file)
            else:
                self.save(session.settings)
        session.open()

    async def prompt(self, prompt: Prompt) -> Outcome:
        self.refuse_if_busy()
        self.session.cancelled.clear()
        self.running = self.session._start(prompt)
        outcome: Outcome
        try:
            outcome = await self.running
        except Refused:
            raise
        except (Exception, asyncio.CancelledError) as error:
            failed: Outcome = {"status": "failed", "error": {"message": describe(error)}}
            outcome = {"status": "cancelled"} if self.session.cancelled.is_set() else failed
        finally:
            self.running = None
        settings = self.session.settings
        providers = settings["providers"]
        answered = next((p for p in providers if p["name"] == outcome.get("provider")), providers[0])
        self.reports.append(
            {"status": outcome["status"], "model": answered["model"], "reasoning": settings["reasoning"]}
        )
        try:
            self.save(settings)
        except Refused:
            traceback.print_exc()  # the prompt has run, so its outcome stands
        return outcome

    def cancel(self) -> None:
        if self.running:
            self.session.cancelled.set()
            self.session._interrupt(self.running)

    def close(self) -> None:
        self.cancel()
        self.session.close()

    def configure(self, change: Configure) -> None:
        settings = switched(self.session.settings, change)
        if self.switches_itself:
            self.session.configure(change)
        else:
            self.refuse_if_busy()
            refuse_if_invalid(settings)
            self.save(settings)
        self.session.settings = settings

    def state(self) -> dict[str, object]:
        settings = self.session.settings
        state = {
            "session": settings["session"],
            "agent_id": settings["agent_id"],
            "model": settings["providers"][0]["model"],
            "reasoning": settings["reasoning"],
            "reports": self.reports,
            "midturn_breaks": 0,
            "provider_compactions": 0,
            **self.session.state(),
        }
        return {"header": {key: state[key] for key in ("agent_id", "model", "reasoning")}, **state}

    def refuse_if_busy(self) -> None:
        if self.running:
            raise Refused("a prompt is running", {"type": "busy"})

    def save(self, settings: NewSession) -> None:
        if not self.file:
            return
        saved = {"model": settings["providers"][0]["model"], "reasoning": settings["reasoning"]}
        try:
            # A kill between these two steps leaves the earlier file whole.
            self.file.with_suffix(".new").write_text(json.dumps({**saved, "reports": self.reports}))
            self.file.with_suffix(".new").replace(self.file)
        except OSError as error:
            raise Refused(str(error), {"type": "storage"}) from error

    def restore(self, file: Path) -> None:
        try:
            saved = json.loads(file.read_text())
        except (OSError, ValueError) as error:
            raise Refused(str(error), {"type": "storage"}) from error
        self.session.settings = switched(self.session.settings, saved)
        self.reports = saved["reports"]


def switched(settings: NewSession, change: Configure) -> NewSession:
    primary, *fallbacks = settings["providers"]
    model: Model = primary["model"]
    if "model_id" in change:
        model = {"id": change["model_id"], "provider": primary["name"]}
    reasoning: Reasoning = {"effort": change["effort"]} if "effort" in change else settings["reasoning"]
    providers: list[Provider] = [{**primary, "model": change.get("model", model)}, *fallbacks]
    return {**settings, "providers": providers, "reasoning": change.get("reasoning", reasoning)}


def refuse_if_invalid(settings: NewSession) -> None:
    name, model = settings["providers"][0]["name"], settings["providers"][0]["model"]
    owner = model["provider"]
    if owner != name:
        raise Refused(
            f"model {model['id']} belongs to {owner}, not {name}",
            {"type": "provider_mismatch", "model": model["id"], "model_provider": owner, "session_provider": name},
        )
    effort = settings["reasoning"].get("effort")
    if effort and effort not in EFFORTS:
        raise Refused(f"unknown effort {effort}", {"type": "config", "field": "reasoning.effort"})


def describe(error: BaseException, depth: int = 5) -> str:
    """Libraries often keep the provider's words in a cause. Causes can form a loop."""
    message = str(error) or type(error).__name__
    cause = describe(error.__cause__, depth - 1) if error.__cause__ and depth else ""
    return message if cause in message else f"{message}: {cause}"
