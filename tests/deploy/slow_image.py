"""Builds the Dockerfile with buildah, on a base made by debootstrap, and runs the daemon from the image.

It builds the CUDA variant, whose wheels all come from the ordinary index. VARIANT=cpu builds the other.
"""

import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from tests.deploy.chart import ROOT, program, run
from tests.kafka.broker import free_port
from tests.kafka.waiting import wait_until

_CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    """The image's files and its configuration."""
    folder = tmp_path_factory.mktemp("image")
    storage = [f"--root={folder}/store", f"--runroot={folder}/run", "--storage-driver=vfs"]

    def buildah(*arguments):
        return run("buildah", *storage, *arguments).strip()

    try:
        base = buildah("from", "scratch")
        files = Path(buildah("mount", base))
        run("debootstrap", "--variant=minbase", "--include=python3-venv,ca-certificates", "bookworm", files)
        # The build trusts what this machine trusts, so that it works behind a company's proxy.
        shutil.copy(_CERTIFICATES, files / _CERTIFICATES.lstrip("/"))
        buildah("config", f"--env=SSL_CERT_FILE={_CERTIFICATES}", f"--env=PIP_CERT={_CERTIFICATES}", base)
        buildah("commit", "--rm", base, "localhost/base")
        arguments = [
            "--build-arg=BASE_IMAGE=localhost/base",
            f"--build-arg=VARIANT={os.environ.get('VARIANT', 'cuda')}",
        ]
        buildah("build", "--isolation=chroot", "--pull-never", "--tag=localhost/built", *arguments, ROOT)
        config = json.loads(buildah("inspect", "--type=image", "localhost/built"))["OCIv1"]["config"]
        yield Path(buildah("mount", buildah("from", "--pull-never", "localhost/built"))), config
    finally:
        shutil.rmtree(folder)


def in_image(image, command=None, **variables):
    """Starts the entry point as a runtime would: as process 1 and the image's user, on a read-only root."""
    files, config = image
    mounts = 'mount --bind -o ro "$0" "$0" && mount -t proc proc "$0/proc" && mount --rbind /dev "$0/dev"'
    enter = f'{mounts} && exec {program("chroot")} --userspec={config["User"]} "$0" "$@"'
    return subprocess.Popen(
        [program("unshare"), "--mount", "--pid", "--kill-child", "sh", "-c", enter, files]
        + config["Entrypoint"]
        + (command or config["Cmd"]),
        env=dict(variable.split("=", 1) for variable in config["Env"]) | variables,
        stdout=subprocess.PIPE,
        text=True,
    )


@pytest.mark.parametrize("model", ["default", "paper"])
def test_it_holds_the_bundle(image, model):
    with in_image(image, ["normalize", "--model", model, "pls"]) as process:
        assert process.stdout.read() == "please\n"


def test_the_demo_runs(image):
    with in_image(image, ["demo"]) as process:
        assert "u r gr8" in process.stdout.read()
    assert process.returncode == 0


def test_the_daemon_works_without_root_and_drains_on_sigterm(image, kafka):
    kafka.create_topic("image.raw")
    kafka.write("image.raw", [b"pls"])
    settings = {
        "BOOTSTRAP_SERVERS": kafka.bootstrap_servers,
        "HTTP_HOST": "127.0.0.1",
        "HTTP_PORT": str(free_port()),
    }
    settings |= {"INPUT_TOPIC": "image.raw", "OUTPUT_TOPIC": "image.normalized"}
    with in_image(image, **{f"STREAM_NORM_{name}": value for name, value in settings.items()}) as process:
        try:
            (record,) = wait_until(lambda: kafka.read("image.normalized"), "a record")
            assert json.loads(record.value())["normalized"] == "please"
            daemon = int(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text())
            status = dict(
                line.split(":", 1) for line in Path(f"/proc/{daemon}/status").read_text().splitlines()
            )
            assert (status["Uid"].split()[0], status["NSpid"].split()[-1]) == ("10001", "1")
            os.kill(daemon, signal.SIGTERM)
            assert process.wait(120) == 0
        finally:
            process.kill()
