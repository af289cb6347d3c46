"""The web profile under Node and in Chromium. `./dev test web` builds what this runs, and sets BUILD."""

import functools
import http.server
import json
import os
import queue
import shutil
import subprocess
import tempfile
import threading
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[4]
BUILD = Path(os.environ["BUILD"])
NATIVE_PROGRAMS = Path(os.environ["NATIVE_PROGRAMS"])

# It presses the button once every task has shown something, which needs the page to be responsive.
DRIVER = """<script>
const text = (id) => document.getElementById(id).textContent;
const until = async (holds) => { while (!holds()) await new Promise(requestAnimationFrame); };
const tell = (news) => fetch("/news", { method: "POST", body: JSON.stringify(news) });
addEventListener("error", (event) => tell({ error: event.message }));
addEventListener("unhandledrejection", (event) => tell({ error: String(event.reason) }));
(async () => {
  await until(() => text("primes") > 0 && text("ticks") > 2 && text("fetched") && text("forgotten"));
  const before = text("state");
  document.getElementById("stop").click();
  await until(() => text("state") !== before);
  tell({ before, after: text("state"), fetched: Number(text("fetched")), forgotten: text("forgotten") });
})();
</script>"""


def run(*words, **variables):
    return subprocess.run(words, env=os.environ | variables, capture_output=True, text=True, check=False, timeout=600)


def case(name, **variables):
    return run("node", BUILD / "web_tests.js", name, **variables)


class UnderNode(unittest.TestCase):
    def assert_prints(self, name, lines, **variables):
        done = case(name, **variables)
        self.assertEqual((done.stdout.splitlines(), done.returncode), (2 * [*lines, "no error"], 0), done.stderr)

    def test_a_task_awaits_a_promise_and_can_be_cancelled_there(self):
        self.assert_prints("promises", ["7", "no promise", "Error: on purpose", "timed out", "8"])

    def test_a_callback_is_no_task_and_can_wake_one(self):
        lines = ["this thread is no twinrun task: it may use a Waker, and nothing else", "woken"]
        self.assert_prints("callback", lines)
        self.assert_prints("callback", lines, TWINRUN_SEED="1")

    def test_the_event_loop_runs_beside_every_kind_of_loop(self):
        self.assert_prints("responsive", ["the host ran"])
        self.assert_prints("responsive", ["the host ran"], TWINRUN_SEED="1")

    def test_ten_thousand_tasks_wait_with_the_default_stack(self):
        self.assert_prints("ten_thousand", ["50005000"])

    def test_what_a_browser_lacks_is_a_clear_error(self):
        lines = case("refusals").stdout.splitlines()
        for line, lack in zip(
            lines, ["sockets", "`blocking`", "descriptors", "signals", "dumps", "one at a time"], strict=False
        ):
            self.assertIn(lack, line)
        self.assertEqual(len(lines), 14)
        self.assertIn("no p1", case("refusals", TWINRUN_RUNTIME="p1").stdout)

    def test_an_overflow_of_either_stack_names_the_task(self):
        for name in ("shadow_overflow", "engine_overflow"):
            done = case(name)
            self.assertIn("stack overflow in task deep", done.stderr)
            self.assertNotEqual(done.returncode, 0)

    def test_a_deadlock_is_reported_although_its_tasks_cannot_be_unwound(self):
        for variables in ({}, {"TWINRUN_SEED": "1"}):
            done = case("stubborn", **variables)
            self.assertEqual(
                (done.stdout.count("deadlock: every task is blocked"), done.returncode), (2, 0), done.stderr
            )

    def test_a_wait_that_nothing_can_end_is_no_success(self):
        done = case("forgotten")
        self.assertIn("nothing is left in the event loop", done.stderr)
        self.assertEqual(done.returncode, 1)

    def test_a_task_can_exit(self):
        done = case("exit")
        self.assertEqual((done.stdout, done.returncode), ("leaving\n", 3), done.stderr)


class SameBytes(unittest.TestCase):
    def test_dev_web_prints_what_the_native_program_does(self):
        for name in ("key_value_server", "float_reduction"):
            for seed in ("1", "18446744073709551615"):
                native = run(NATIVE_PROGRAMS / name, TWINRUN_SEED=seed, TWINRUN_RUNTIME="p1")
                web = run(ROOT / "dev", "web", ROOT / f"corpus/programs/{name}.cpp", TWINRUN_SEED=seed)
                self.assertNotEqual(native.stdout, "")
                self.assertEqual((web.stdout, web.returncode), (native.stdout, 0), web.stderr)


class InChromium(unittest.TestCase):
    def test_the_example_page_runs_until_its_button_is_pressed(self):
        page = (BUILD / "example/index.html").read_text(encoding="utf-8")
        news = queue.Queue()

        class Handler(http.server.SimpleHTTPRequestHandler):
            def do_GET(self):
                if self.path != "/":
                    return super().do_GET()
                self.send_response(200)
                self.send_header("Content-Type", "text/html")
                self.end_headers()
                return self.wfile.write((page + DRIVER).encode())

            def do_POST(self):
                news.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

            def log_message(self, *words):
                pass

        server = http.server.ThreadingHTTPServer(
            ("127.0.0.1", 0), functools.partial(Handler, directory=BUILD / "example")
        )
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        browser = shutil.which("chromium") or shutil.which("chromium-browser")
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
            words = [browser, "--headless", "--no-sandbox", "--no-proxy-server", f"--user-data-dir={profile}"]
            # With a debugging port it stays open, and with port 0 it picks a free one.
            words += [
                "--disable-background-networking",
                "--remote-debugging-port=0",
                f"http://127.0.0.1:{server.server_port}/",
            ]
            with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as chromium:
                try:
                    seen = news.get(timeout=300)
                finally:
                    chromium.terminate()
        self.assertEqual(seen, {"before": "running", "after": "stopped", "fetched": len(page), "forgotten": "given up"})
