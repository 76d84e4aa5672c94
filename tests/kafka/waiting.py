"""Waiting on a condition, with a deadline generous enough for a loaded machine."""

import time


def wait_until(condition, what, *, seconds=180):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.1)
    return value
