"""Running totals behind the share of unknown words, which rises as traffic drifts from the training data."""

import threading


class WordCounter:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self.totals = (0, 0)  # editable words seen, and those among them that the model did not know

    def add(self, seen: int, unknown: int) -> None:
        with self._lock:
            self.totals = (self.totals[0] + seen, self.totals[1] + unknown)
