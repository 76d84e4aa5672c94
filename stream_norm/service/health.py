"""Liveness, readiness and the request to stop, shared between threads."""

import contextlib
import time
from collections.abc import Iterator


class Health:
    """Alive means that the event loop turns and that the model returns. Kafka's state plays no part."""

    def __init__(self, stall_timeout_ms: int) -> None:
        self._stall_seconds = stall_timeout_ms / 1000
        self._last_beat: float | None = None
        self._computing_since: float | None = None
        self.model_is_warm = False
        self.is_consuming = False
        # Not an Event: a signal handler must not take a lock that the code it interrupts may hold.
        self.stop_requested = False

    def beat(self) -> None:
        self._last_beat = time.monotonic()

    @contextlib.contextmanager
    def computing(self) -> Iterator[None]:
        self._computing_since = time.monotonic()
        try:
            yield
        finally:
            self._computing_since = None

    def why_stuck(self) -> str | None:
        for part, since in (("the event loop", self._last_beat), ("the model", self._computing_since)):
            if since is not None and (seconds := time.monotonic() - since) > self._stall_seconds:
                return f"{part} has been stuck for {seconds:.0f} s"
        return None

    def why_not_ready(self) -> str | None:
        if self.stop_requested:
            return "stopping"
        if not self.model_is_warm:
            return "the model is loading"
        return self.why_stuck() if self.is_consuming else "waiting for the consumer group or the producers"
