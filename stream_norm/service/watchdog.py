"""The last resort against a hang: a thread that ends the process."""

import contextlib
import os
import threading
from collections.abc import Iterator

import structlog

from stream_norm.service.health import Health
from stream_norm.service.settings import Settings

log = structlog.get_logger()

# Past the drain's own deadline, for closing the clients.
CLOSING_SECONDS = 8
# /healthz fails for this long first, so that the cause can be seen from outside.
_STUCK_SECONDS = 10


@contextlib.contextmanager
def watchdog(settings: Settings, health: Health) -> Iterator[None]:
    finished = threading.Event()

    def watch() -> None:
        # Turns are counted, not clock time, so that a process that was frozen gets to recover.
        stopping = stuck = 0
        while not finished.wait(1):
            stopping += health.stop_requested
            stuck = stuck + 1 if (why_stuck := health.why_stuck()) else 0
            if health.stop_requested and not health.model_is_warm:
                os._exit(0)  # Nothing has been consumed yet.
            if stopping > settings.drain_timeout_ms / 1000 + CLOSING_SECONDS or stuck > _STUCK_SECONDS:
                log.critical("fatal", reason=why_stuck or f"the stop was not finished after {stopping} s")
                os._exit(1)

    threading.Thread(target=watch, name="watchdog", daemon=True).start()
    try:
        yield
    finally:
        finished.set()
