import os
import re
import subprocess
import sys

import pytest

from stream_norm.demo.samples import SAMPLE_POSTS


def test_the_demo_shows_each_post_and_exits_by_itself():
    # Settings for a real cluster must not reach the demo.
    environment = os.environ | {"STREAM_NORM_SECURITY_PROTOCOL": "SSL"}
    command = [sys.executable, "-m", "stream_norm", "demo"]
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, env=environment, timeout=300
    )
    assert (done.returncode, done.stderr) == (0, b"")
    shown = done.stdout.decode()
    assert "before  u r gr8\nafter   you are great\n" in shown
    assert all(f"before  {text}\n" in shown for text in SAMPLE_POSTS)


def test_at_a_terminal_it_takes_typed_posts_and_arrow_keys():
    keyboard, terminal = pytest.importorskip("pty").openpty()
    command = [sys.executable, "-m", "tests.service.stand_in", "demo"]
    environment = os.environ | {"TERM": "dumb"}
    with subprocess.Popen(command, stdin=terminal, stdout=terminal, env=environment) as demo:
        os.close(terminal)
        left = b"\x1b[D"
        os.write(keyboard, b'[bold]{"so": r' + left + b"u \n\n")
        shown = b""
        while not re.search(rb"after   \[bold].*\n|refused", shown):
            shown += os.read(keyboard, 4096)
        assert demo.wait(120) == 0
    assert b'after   [bold]{"so": you are\r\n' in shown


def test_a_missing_bundle_is_one_clear_line():
    command = [sys.executable, "-m", "stream_norm", "demo", "--model", "nowhere"]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=300)
    assert done.returncode == 1
    assert done.stderr.startswith("stream-norm: no bundle at nowhere")
