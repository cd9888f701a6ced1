"""Drives the browser in CHROMIUM, headless and on local pages, through its DevTools pipe."""

import base64
import itertools
import json
import os
import subprocess
import tempfile
import threading
import time
from pathlib import Path
from typing import Any

from harness import HANG_SECONDS, setting

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update",
         "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--window-size=1300,900",
         "--remote-debugging-pipe"]
POLL_SECONDS = 0.1
# Chromium reads its commands from descriptor 3, and answers on 4.
WITH_PIPES = 'exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1'


class Browser:
    def __init__(self) -> None:
        program = setting("CHROMIUM")
        self._profile = tempfile.TemporaryDirectory(prefix="traceconv-chromium-",
                                                    ignore_cleanup_errors=True)
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []  # or it will not start
        self._process = subprocess.Popen(
            ["sh", "-c", WITH_PIPES, program, *FLAGS, *as_root,
             f"--user-data-dir={self._profile.name}"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self._watchdog = threading.Timer(HANG_SECONDS, self._process.kill)
        self._watchdog.daemon = True
        self._watchdog.start()
        self._numbers = itertools.count(1)
        self._unread = b""
        self._session: dict[str, str] = {}
        self.errors: list[Any] = []  # exceptions that the page's scripts threw
        self._attach(self._call("Target.createTarget", url="about:blank")["targetId"])

    def _attach(self, target: str) -> None:
        self._session = {}
        self._session = self._call("Target.attachToTarget", targetId=target, flatten=True)
        self._call("Page.enable")
        self._call("Runtime.enable")

    def close(self) -> None:
        self._session = {}
        self._send("Browser.close", {})
        self._process.communicate()
        self._watchdog.cancel()
        self._profile.cleanup()

    def _send(self, method: str, parameters: dict[str, Any]) -> int:
        number = next(self._numbers)
        message = {"id": number, "method": method, "params": parameters, **self._session}
        assert self._process.stdin
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        return number

    def _receive(self) -> Any:
        assert self._process.stdout
        while b"\0" not in self._unread:
            if not (more := self._process.stdout.read(1 << 16)):
                raise AssertionError("Chromium has stopped")
            self._unread += more
        text, self._unread = self._unread.split(b"\0", 1)
        message = json.loads(text)
        if message.get("method") == "Runtime.exceptionThrown":
            self.errors.append(message["params"])
        return message

    def _call(self, method: str, **parameters: Any) -> Any:
        number = self._send(method, parameters)
        while (message := self._receive()).get("id") != number:
            pass
        if "error" in message:
            raise AssertionError(f"{method}: {message['error']}")
        return message["result"]

    def open(self, page: Path | str) -> None:
        url = page.as_uri() if isinstance(page, Path) else page
        self._call("Page.navigate", url=url)
        while self.evaluate("[location.href, document.readyState]") != [url, "complete"]:
            pass

    def switch_to(self, url: str) -> None:
        """Waits for a tab whose address starts so."""
        while not (tabs := [tab for tab in self._call("Target.getTargets")["targetInfos"]
                            if tab["type"] == "page" and tab["url"].startswith(url)]):
            time.sleep(POLL_SECONDS)
        self._attach(tabs[0]["targetId"])

    def wait_for(self, expression: str) -> Any:
        deadline = time.monotonic() + HANG_SECONDS / 4
        while not (value := self.evaluate(expression)):
            if time.monotonic() > deadline:
                raise AssertionError(f"{expression}: {self.evaluate('document.body.innerText')}")
            time.sleep(POLL_SECONDS)
        return value

    def screenshot(self) -> bytes:
        return base64.b64decode(self._call("Page.captureScreenshot")["data"])

    def evaluate(self, expression: str) -> Any:
        result = self._call("Runtime.evaluate", expression=expression, returnByValue=True)
        if "exceptionDetails" in result:
            raise AssertionError(f"{expression}: {result['exceptionDetails']}")
        return result["result"].get("value")

    def hover(self, element: str) -> dict[str, float]:
        """Moves the mouse to the middle of what a JavaScript expression gives, and says where."""
        box = self.evaluate(f"({element}).getBoundingClientRect().toJSON()")
        point = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        self._call("Input.dispatchMouseEvent", type="mouseMoved", **point)
        return point

    def click(self, element: str) -> None:
        point = self.hover(element)
        for kind in ("mousePressed", "mouseReleased"):
            self._call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **point)

    def press(self, *keys: str) -> None:
        for key in keys:
            self._call("Input.dispatchKeyEvent", type="keyDown", key=key,
                       text=key if len(key) == 1 else "")
            self._call("Input.dispatchKeyEvent", type="keyUp", key=key)
