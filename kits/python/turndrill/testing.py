"""Runs turndrill's fake providers in your own tests. With pytest, ask for the `fakes` fixture."""

import json
import os
import re
import subprocess
import tempfile
import urllib.error
import urllib.request
from collections.abc import Generator, Iterator, Mapping, Sequence
from typing import Any, TypedDict

import pytest

from .protocol import Dialect, Status


class ToolRun(TypedDict):
    name: str
    arguments: Mapping[str, object]


class Finding(TypedDict):
    kind: str
    severity: str
    title: str
    requirement: str
    harm: str


class Verdict(TypedDict):
    ok: bool
    findings: list[Finding]
    problems: list[str]
    not_judged: list[str]
    summary: str


class Fakes:
    """One `turndrill serve`, on a port of its own. TURNDRILL names the binary, if it is not on the PATH."""

    def __init__(self) -> None:
        binary = os.environ.get("TURNDRILL") or "turndrill"
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - close() closes it
        try:
            command = [binary, "serve", "--listen", "127.0.0.1:0"]
            self._server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=self._log, text=True)
        except OSError as error:
            raise RuntimeError(f"cannot run {binary}: put turndrill on the PATH, or its path in TURNDRILL") from error
        # A session is the server's own description of where to point each SDK.
        try:
            self._url = self._address()
            session = json.loads(self._send("POST", "sessions"))
        except BaseException:
            self.close()
            raise
        self._url = session["url"]
        self.key: str = session["key"]
        self.env: dict[str, str] = session["env"]
        """The variables that point the vendors' SDKs at the fakes."""
        self.base_urls: dict[Dialect, str] = session["base_urls"]

    def script(self, script: str | os.PathLike[str] | Mapping[str, object]) -> None:
        """Sets what the fakes answer: YAML text, the path of a file, or a dict."""
        if isinstance(script, os.PathLike):
            with open(script, "rb") as file:
                body = file.read()
        else:
            body = (script if isinstance(script, str) else json.dumps(script)).encode()
        self._send("PUT", "script", body)

    def outcome(
        self, status: Status, text: str = "", error: str = "", tool_runs: Sequence[ToolRun] | None = None
    ) -> None:
        """Says how a prompt ended, so that more can be judged than the requests. Call it after each prompt."""
        said = {"status": status, "text": text, "error": error, "tool_runs": tool_runs}
        self._send("POST", "outcome", json.dumps(said).encode())

    def requests(self) -> list[dict[str, Any]]:
        """The journal's record of each request so far."""
        return list(json.loads(self._send("GET", "journal"))["exchanges"])

    def verdict(self) -> Verdict:
        verdict: Verdict = json.loads(self._send("GET", "verdict"))
        return verdict

    def close(self) -> None:
        self._server.kill()
        self._server.communicate()
        self._log.close()

    def _address(self) -> str:
        for line in self._server.stdout or []:
            if address := re.search(r"http://127\.0\.0\.1:\d+", line):
                return address[0]
        self._log.seek(0)
        raise RuntimeError(f"turndrill serve did not start: {self._log.read().decode()}")

    def _send(self, method: str, route: str, body: bytes | None = None) -> bytes:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with direct.open(urllib.request.Request(f"{self._url}/turndrill/{route}", body, method=method)) as response:
                return bytes(response.read())
        except urllib.error.HTTPError as error:
            with error:
                raise ValueError(error.read().decode().strip()) from None


@pytest.fixture
def fakes(monkeypatch: pytest.MonkeyPatch) -> Iterator[Fakes]:
    """Starts the fakes and points the SDKs' variables at them. The test fails if they find a defect."""
    started = Fakes()
    for name, value in started.env.items():
        monkeypatch.setenv(name, value)
    yield started
    started.close()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, object, object]:
    """Judges as part of the test, since pytest counts a failure in a fixture's teardown as a pass and an error."""
    started = getattr(item, "funcargs", {}).get("fakes")
    if not isinstance(started, Fakes):
        return (yield)
    try:
        result = yield
    except Exception:
        item.add_report_section("call", "turndrill", started.verdict()["summary"])
        raise
    verdict = started.verdict()
    if not verdict["ok"]:
        pytest.fail(verdict["summary"], pytrace=False)
    return result
