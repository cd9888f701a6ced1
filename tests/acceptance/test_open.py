"""`traceconv open` hands the trace to its own page and to nothing else, and then stops."""

import contextlib
import functools
import http.client
import http.server
import os
import signal
import socket
import subprocess
import threading
import time
import urllib.parse
from pathlib import Path
from typing import Any

from browser import Browser
from harness import FIXTURES, HANG_SECONDS, STATUS_DAMAGED, AcceptanceTest, setting, traceconv

import fxt

LOOPBACK = "127.0.0.1"
DEMO = FIXTURES / "demo.ftf"
TRACE = "trace.pftrace"
AWKWARD_NAME = "<img src=x onerror=alert(1)>\"'&amp; $(touch x) 100% é.fxt"


class Opening:
    """A run of `open`, from the moment that it has given its page's address."""

    def __init__(self, *arguments: str | Path, browser: str = "", **variables: str) -> None:
        options = [] if browser else ["--no-browser"]
        self.process = subprocess.Popen(
            [setting("TRACECONV"), "open", *arguments, *options], stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
            env=os.environ | {"BROWSER": browser} | variables,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        stream = self.process.stderr if browser else self.process.stdout
        assert stream
        self.url = stream.readline().removeprefix("traceconv: opening ").removesuffix("\n")
        parts = urllib.parse.urlsplit(self.url)
        assert parts.hostname == LOOPBACK and parts.port, self.finish()
        self.port, self.path = parts.port, parts.path

    def ask(self, path: str, method: str = "GET", **headers: str) -> tuple[int, Any, bytes]:
        connection = http.client.HTTPConnection(LOOPBACK, self.port, timeout=HANG_SECONDS)
        try:
            connection.request(method, path, headers=headers)
            reply = connection.getresponse()
            return reply.status, reply.headers, reply.read()
        finally:
            connection.close()

    def fetch(self, name: str = TRACE) -> bytes:
        return self.ask(self.path + name)[2]

    def finish(self) -> tuple[int, str, str]:
        output, errors = self.process.communicate(timeout=HANG_SECONDS)
        return self.process.returncode, output, errors

    def close(self) -> None:
        self.process.kill()
        self.process.__exit__(None, None, None)


class OpenTest(AcceptanceTest):
    def start(self, *arguments: str | Path, browser: str = "", **variables: str) -> Opening:
        opening = Opening(*arguments, browser=browser, **variables)
        self.addCleanup(opening.close)
        return opening


class ServerTest(OpenTest):
    def large_trace(self) -> Path:
        """More than is kept in memory, or fits in a socket's buffers."""
        return self.save("large.fxt", fxt.encode([*fxt.preamble(), *(
            fxt.instant(n, (1, 2), f"{n}".ljust(30000)) for n in range(800))]))

    def stall(self, opening: Opening, request: str) -> socket.socket:
        client = socket.socket()
        self.addCleanup(client.close)
        client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        client.connect((LOOPBACK, opening.port))
        client.sendall(request.encode())
        return client

    def stall_in_trace(self, opening: Opening) -> socket.socket:
        client = self.stall(opening, f"GET {opening.path}{TRACE} HTTP/1.1\r\n"
                                     f"Host: {LOOPBACK}:{opening.port}\r\n\r\n")
        self.assertEqual(client.recv(12), b"HTTP/1.1 200")
        return client

    def test_it_stops_once_the_trace_is_delivered(self) -> None:
        opening = self.start(DEMO, "--end", "1ms")
        self.assertRegex(opening.url, r"^http://127\.0\.0\.1:\d+/[0-9a-f]{32}/$")
        self.assertIn(b"never leaves this machine", opening.fetch(""))
        status, headers, _ = opening.ask(opening.path + TRACE, "HEAD")
        self.assertEqual((status, headers["Access-Control-Allow-Origin"]), (200, None))
        self.assertEqual(opening.fetch(), traceconv(DEMO, "--end", "1ms", "--to", "perfetto"))
        status, output, errors = opening.finish()
        self.assertEqual((status, output), (0, ""))
        self.assertIn(f"ssh -L {opening.port}:127.0.0.1:{opening.port} ", errors)

    def test_a_merge_with_damage_is_served_and_says_so(self) -> None:
        inputs = (DEMO, FIXTURES / "damaged-cut.fxt", "--align", "start")
        opening = self.start(*inputs)
        self.assertEqual(opening.fetch(),
                         traceconv(*inputs, "--to", "perfetto", status=STATUS_DAMAGED))
        self.assertEqual(opening.finish()[0], STATUS_DAMAGED)

    def test_nothing_is_served_of_what_is_no_trace(self) -> None:
        self.assertEqual(traceconv("open", self.save("a", b"hello"), "--no-browser", status=1), b"")

    def test_other_paths_hosts_and_methods_are_refused(self) -> None:
        opening, other = self.start(DEMO), self.start(DEMO)
        own = opening.path
        for path in ("/", f"/{TRACE}", own[:-1], own[:-2] + "/", other.path, other.path + TRACE,
                     f"{own}other", f"{own}{TRACE}/", f"{own}../{TRACE}", f"/.{own}"):
            self.assertEqual(opening.ask(path)[::2], (404, b"Not found.\n"), path)
        for host in ("example.invalid", f"example.invalid:{opening.port}", LOOPBACK, "",
                     f"{LOOPBACK}:{other.port}", f"{LOOPBACK}:{opening.port}.example.invalid"):
            for name in ("", TRACE):
                self.assertEqual(opening.ask(own + name, Host=host)[0], 403, host)
        self.assertEqual(self.stall(opening, f"GET {own} HTTP/1.0\r\n\r\n").recv(12)[9:], b"403")
        self.assertEqual(opening.ask(own + TRACE, "POST")[0], 405)
        self.assertEqual(opening.fetch(), traceconv(DEMO, "--to", "perfetto"))

    def test_only_speedscope_may_fetch_from_its_own_site(self) -> None:
        opening = self.start(DEMO, "--viewer", "speedscope")
        path = opening.path + "trace.speedscope.json"
        self.assertIsNone(opening.ask(opening.path)[1]["Access-Control-Allow-Origin"])
        for method, body in (("OPTIONS", b""), ("GET", traceconv(DEMO, "--to", "speedscope"))):
            status, headers, sent = opening.ask(path, method)
            self.assertEqual((status, headers["Access-Control-Allow-Origin"], sent),
                             (200, "https://www.speedscope.app", body))
        self.assertEqual(opening.finish()[0], 0)

    def test_clients_that_stall_or_leave_hold_up_no_other(self) -> None:
        trace = self.large_trace()
        opening = self.start(trace)
        self.stall(opening, "")
        self.stall(opening, "GET /")
        self.stall_in_trace(opening)
        self.stall_in_trace(opening).close()
        self.assertIn(b"<h1", opening.fetch(""))
        self.assertTrue(opening.fetch() == traceconv(trace, "--to", "perfetto"))
        self.assertEqual(opening.finish()[0], 0)

    def test_a_stalled_client_does_not_put_off_the_timeout(self) -> None:
        opening = self.start(self.large_trace(), "--timeout", "2s")
        self.stall_in_trace(opening)
        status, _, errors = opening.finish()
        self.assertEqual(status, 1)
        self.assertIn("no browser fetched the trace in time", errors)

    def test_ctrl_c_leaves_no_file(self) -> None:
        folder = self.scratch("")
        opening = self.start(self.large_trace(), TMPDIR=str(folder))
        opening.process.send_signal(signal.SIGINT)
        self.assertEqual((opening.finish()[0], os.listdir(folder)), (-signal.SIGINT, []))

    def test_a_taken_port_is_named_and_a_free_one_is_used(self) -> None:
        first = self.start(DEMO)
        second = subprocess.run([setting("TRACECONV"), "open", DEMO, "--no-browser", "--port",
                                 str(first.port)], capture_output=True, text=True)
        self.assertEqual((second.returncode, second.stdout), (1, ""))
        self.assertRegex(second.stderr, rf"cannot listen on 127.0.0.1:{first.port}: .*--port")
        first.fetch()
        first.finish()
        self.assertEqual(self.start(DEMO, "--port", str(first.port)).port, first.port)

    def test_nothing_listens_beyond_loopback(self) -> None:
        opening = self.start(DEMO)
        opening.fetch("")
        process = Path(f"/proc/{opening.process.pid}")
        if not (process / "net" / "tcp").exists():
            self.skipTest("/proc does not list sockets")
        files = ""
        for link in (process / "fd").iterdir():
            with contextlib.suppress(FileNotFoundError):  # the page's connection is closing
                files += os.readlink(link)
        addresses = {(table.name, row[1]) for table in (process / "net").glob("[tu][cd]p*")
                     for row in map(str.split, table.read_text().splitlines()[1:])
                     if f"socket:[{row[9]}]" in files}
        self.assertEqual(addresses, {("tcp", f"0100007F:{opening.port:04X}")})

    def test_the_browser_gets_the_address_and_no_shell(self) -> None:
        browser = self.save("my browser; $(x)", b'#!/bin/sh\nprintf "%s" "$*" >"$0.draft"\n'
                                                b'mv "$0.draft" "$0.got"\n')
        browser.chmod(0o700)
        opening = self.start(DEMO, browser=f"{browser}:other")
        deadline = time.monotonic() + HANG_SECONDS
        while not Path(f"{browser}.got").exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        self.assertEqual(Path(f"{browser}.got").read_text(), opening.url)

    def test_a_missing_browser_leaves_the_page_up(self) -> None:
        opening = self.start(DEMO, browser=str(self.scratch("missing")))
        opening.fetch()
        assert opening.process.stderr
        self.assertRegex(opening.process.stderr.read(), "cannot start '.*missing'")
        self.assertEqual(opening.finish()[0], 0)

    def test_a_viewer_is_a_name_or_a_web_address(self) -> None:
        for viewer in ("chrome", "javascript:alert(1)", "file:///x", "http://", "https:///x"):
            traceconv("open", DEMO, "--no-browser", "--viewer", viewer, status=2)


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        pass


class OpenInBrowserTest(OpenTest):
    def setUp(self) -> None:
        super().setUp()
        self.browser = Browser()
        self.addCleanup(self.browser.close)

    def serve(self, folder: Path) -> str:
        server = http.server.ThreadingHTTPServer(
            (LOOPBACK, 0), functools.partial(QuietHandler, directory=str(folder)))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return f"http://{LOOPBACK}:{server.server_port}/"

    def show_page(self, *arguments: str | Path) -> None:
        opening = self.start(*arguments)
        self.browser.open(opening.url)
        self.browser.wait_for("!document.querySelector('button').hidden")
        self.assertEqual(opening.finish()[0], 0)

    def test_a_name_stays_text(self) -> None:
        trace = self.save(AWKWARD_NAME, DEMO.read_bytes())
        self.show_page(trace, "--viewer", self.serve(self.scratch("")) + "?a=\"'><img>")
        self.assertEqual(self.browser.evaluate("document.querySelector('h1').textContent"),
                         str(trace).replace('"', '\\"'))
        self.assertEqual((self.browser.evaluate("document.images.length"), self.browser.errors),
                         (0, []))

    def test_perfetto_lands_on_the_slowest_slice(self) -> None:
        viewer = self.serve(setting("PERFETTO_UI"))
        self.show_page(FIXTURES / "thumbnails.fxt", "--slowest", "huffman*", "--viewer", viewer)
        self.browser.click("document.querySelector('button')")
        self.browser.switch_to(viewer)
        details = self.browser.wait_for(
            "/Duration/.test(document.body?.innerText) && document.body.innerText")
        self.assertRegex(details, r"Name\s+huffman_decode\s")
        self.assertRegex(details, r"Duration\s+23ms 40us\s")
        if picture := os.environ.get("TRACECONV_SCREENSHOT"):
            Path(picture).write_bytes(self.browser.screenshot())
