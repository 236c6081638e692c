#!/usr/bin/env python3
"""Count the requests that real programs send to a failing service, and compare with a case's [[trace]] rows.

usage: lab.py FOLDER...

Each row runs in a network namespace of its own that holds only loopback, so nothing can leave the machine.
docs/lab.md says what it needs, and gives the format of a case's [lab] table.
"""

import contextlib
import http.client
import os
import shutil
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import threading
import time
import tomllib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import yaml

LONGEST_WAIT = 90

Table = dict[str, Any]


def play_failing_service(port: int, fault: str, hits: list[float]) -> None:
    class Handler(BaseHTTPRequestHandler):
        def fail(self) -> None:
            self.rfile.read(int(self.headers.get("Content-Length") or 0))
            hits.append(time.monotonic())
            if fault == "hang":
                time.sleep(10 * LONGEST_WAIT)
            elif fault == "reset":
                self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                os.close(self.connection.detach())
            else:
                body = b'{"error": {"message": "injected fault"}}'
                self.send_response(int(fault))
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(body)))
                self.send_header("Connection", "close")
                self.end_headers()
                self.wfile.write(body)

        do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = do_HEAD = fail

        def log_message(self, format: str, *args: object) -> None:
            pass

    server = ThreadingHTTPServer(("0.0.0.0", port), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()


def compose_services(root: Path) -> Table:
    file = next(p for p in sorted(root.glob("*compose*.y*ml")))
    return dict(yaml.safe_load(file.read_text())["services"])


def resolve_to_loopback(root: Path, services: Table, extra: list[str]) -> None:
    lines = [f"127.0.0.1 {name}" for name in ["localhost", *extra]]
    for name, service in services.items():
        replicas = int(service.get("deploy", {}).get("replicas", service.get("scale", 1)))
        lines += [f"127.0.0.{n + 1} {name}" for n in range(replicas)]
    (root / ".hosts").write_text("\n".join(lines) + "\n")
    subprocess.run(["mount", "--bind", root / ".hosts", "/etc/hosts"], check=True)
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


def environment(service: Table) -> dict[str, str]:
    declared = service.get("environment", {})
    pairs = [item.split("=", 1) for item in declared] if isinstance(declared, list) else declared.items()
    inherited = {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy")}
    return inherited | {"AWS_EC2_METADATA_DISABLED": "true"} | {k: str(v) for k, v in pairs}


def wait_for(port: int, started: list[subprocess.Popen[bytes]]) -> None:
    deadline = time.monotonic() + LONGEST_WAIT
    while time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        for process in started:
            if process.poll():
                raise ChildProcessError(f"`{process.args!s}` ended with status {process.returncode}")
        time.sleep(0.1)
    raise TimeoutError(f"nothing listens on port {port}")


def measure(root: Path, row: int) -> int:
    expect = tomllib.loads((root / "expect.toml").read_text())
    lab, trace, services = expect["lab"], expect["trace"][row], compose_services(root)
    resolve_to_loopback(root, services, lab.get("hosts", []))
    hits: list[float] = []
    for port in lab["target_ports"]:
        play_failing_service(port, str(trace["fault"]), hits)
    started = [
        subprocess.Popen(
            command, shell=True, cwd=root, env=environment(services[name]), stdout=sys.stderr, start_new_session=True
        )
        for name, command in lab["run"].items()
    ]
    try:
        for port in [lab["entry_port"], *lab.get("wait_ports", [])]:
            wait_for(port, started)
        hits.clear()
        method = trace.get("method", "GET")
        client = http.client.HTTPConnection("127.0.0.1", lab["entry_port"], timeout=LONGEST_WAIT)
        client.request(
            method,
            trace.get("route", "/"),
            None if method in ("GET", "HEAD") else "{}",
            {"Content-Type": "application/json"},
        )
        client.getresponse().read()
        answered = time.monotonic()
        while time.monotonic() - max([answered, *hits]) < lab.get("settle", 2):
            time.sleep(0.1)
        return len(hits)
    finally:
        for process in started:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def measure_isolated(case: Path, row: int) -> int | str:
    with tempfile.TemporaryDirectory() as scratch:
        os.chmod(scratch, 0o755)
        root = shutil.copytree(case, Path(scratch) / "repo")
        done = subprocess.run(
            ["unshare", "--net", "--mount", sys.executable, __file__, "--inside", root, str(row)],
            capture_output=True,
            text=True,
            check=False,
        )
    return int(done.stdout) if done.returncode == 0 else f"no count:\n{done.stderr[-1500:]}"


def main(args: list[str]) -> int:
    if args[:1] == ["--inside"]:
        print(measure(Path(args[1]), int(args[2])), flush=True)
        os._exit(0)
    if os.geteuid() != 0:
        sys.exit("the lab needs root, to make its network namespaces")
    passed = failed = 0
    for file in sorted(p for folder in args for p in Path(folder).rglob("expect.toml")):
        expect = tomllib.loads(file.read_text())
        for row, trace in enumerate(expect.get("trace", []) if "lab" in expect else []):
            got = measure_isolated(file.parent, row)
            agrees = got == trace["attempts"]
            passed, failed = passed + agrees, failed + (not agrees)
            print(
                f"{'ok  ' if agrees else 'DIFF'} {file.parent.name} {trace.get('method', 'GET')} "
                f"{trace.get('route', '/')} {trace['fault']}: expected {trace['attempts']}, counted {got}",
                flush=True,
            )
    print(f"{passed} passed, {failed} failed")
    return 0 if passed and not failed else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]) if sys.argv[1:] not in ([], ["-h"], ["--help"]) else __doc__)
