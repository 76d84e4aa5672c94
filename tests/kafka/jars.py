"""Apache Kafka's jars, fetched once by Maven into the ignored .kafka/ folder."""

import hashlib
import shutil
import subprocess
import tempfile
from pathlib import Path

POM = Path(__file__).with_name("pom.xml")
HOME = Path(__file__).resolve().parents[2] / ".kafka"


class KafkaUnavailableError(RuntimeError):
    """This machine lacks a program that the broker needs."""


def class_path():
    if not shutil.which("java"):
        raise KafkaUnavailableError("Apache Kafka needs Java 17 or newer, and `java` is not on the PATH")
    folder = HOME / f"jars-{hashlib.sha256(POM.read_bytes()).hexdigest()[:8]}"
    if not folder.is_dir():
        _fetch(folder)
    return f"{folder}/*"


def _fetch(folder):
    if not shutil.which("mvn"):
        raise KafkaUnavailableError("Apache Kafka's jars are fetched by Maven, and `mvn` is not on the PATH")
    HOME.mkdir(exist_ok=True)
    # Renamed only when complete, so that an interrupted download is never mistaken for the real thing.
    with tempfile.TemporaryDirectory(dir=HOME) as scratch:
        jars = Path(scratch) / "jars"
        goal = ["dependency:copy-dependencies", "-DincludeScope=runtime", f"-DoutputDirectory={jars}"]
        subprocess.run(["mvn", "--quiet", "--batch-mode", "--file", POM, *goal], check=True)
        if not folder.is_dir():
            jars.rename(folder)
