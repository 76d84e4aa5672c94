"""A daemon in a process of its own, seen as an operator sees it: by its log, its probes and its status."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import urllib.error
import urllib.request
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from tests.kafka.waiting import wait_until

ROOT = Path(__file__).resolve().parents[2]
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class DaemonProcess:
    def __init__(self, settings, *, module="stream_norm", command="run", environment=None):
        given = {"http_port": 0, **settings}
        flags = [
            f"--{name.replace('_', '-')}" + ("" if value is None else f"={value}")
            for name, value in given.items()
        ]
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("STREAM_NORM_")}
        descriptor, self._log = tempfile.mkstemp(prefix="stream-norm-", suffix=".log")
        self.process = subprocess.Popen(
            [sys.executable, "-m", module, command, *flags],
            cwd=ROOT,
            env=inherited | {"OMP_NUM_THREADS": "1", **(environment or {})},
            stdin=subprocess.DEVNULL,
            stdout=descriptor,
            stderr=descriptor,
        )
        os.close(descriptor)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        Path(self._log).unlink()

    @property
    def log(self):
        return Path(self._log).read_text()

    def events(self, name):
        lines = [line for line in self.log.splitlines(keepends=True) if line[0] == "{" and line[-1] == "\n"]
        return [event for event in map(json.loads, lines) if event["event"] == name]

    def wait_until(self, condition, what, **patience):
        """Fails at once if the daemon exits first."""

        def met():
            exited = self.process.poll() is not None
            value = condition()
            assert value or not exited, f"the daemon exited while waiting for {what}:\n{self.log}"
            return value

        return wait_until(met, what, **patience)

    def wait_for_event(self, name):
        return self.wait_until(lambda: self.events(name), name)[-1]

    def wait_ready(self):
        self.wait_until(lambda: self.get("/readyz")[0] == 200, "readiness")
        return self

    def get(self, path):
        port = self.wait_for_event("listening")["port"]
        try:
            with _DIRECT.open(f"http://127.0.0.1:{port}{path}", timeout=60) as response:
                return response.status, response.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()

    def metric(self, name, **labels):
        """The sum of the series with these labels."""
        return sum(
            sample.value
            for family in text_string_to_metric_families(self.get("/metrics")[1])
            for sample in family.samples
            if sample.name == name and labels.items() <= sample.labels.items()
        )

    def peak_memory(self):
        """In bytes, from Linux's /proc."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024

    def signal(self, number):
        with contextlib.suppress(ProcessLookupError):
            self.process.send_signal(number)

    def wait(self):
        return self.process.wait(180)

    def stop(self):
        self.signal(signal.SIGTERM)
        return self.wait()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def fatal_reason(self):
        """Waits for the daemon to give up, with a non-zero status and one last line that says why."""
        assert self.wait() != 0
        assert "Traceback" not in self.log
        last = json.loads(self.log.splitlines()[-1])
        assert last["event"] == "fatal"
        return last["reason"]
