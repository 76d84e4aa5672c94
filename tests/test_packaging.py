"""Installed outside the checkout, the program finds its bundles."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The wheel's files in a folder of their own. The dependencies come from this environment."""
    folder = tmp_path_factory.mktemp("site")
    install = ["install", "--quiet", "--no-deps", "--no-build-isolation", "--target", folder, ROOT]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    return folder


@pytest.mark.parametrize("model", ["default", "paper"])
def test_a_wheel_holds_the_bundles(installed, tmp_path, model):
    program = (
        "from stream_norm import Normalizer; from stream_norm.model.bundle import find_bundle; "
        f"print(find_bundle({model!r})); print(Normalizer.load({model!r}).normalize('pls').normalized)"
    )
    environment = os.environ | {"PYTHONPATH": str(installed)}
    printed = subprocess.check_output(
        [sys.executable, "-c", program], cwd=tmp_path, env=environment, text=True
    )
    assert printed.splitlines() == [str(installed / "stream_norm" / "models" / model), "please"]


def test_a_wheel_holds_the_files_that_are_not_code(installed):
    package = ROOT / "stream_norm"
    names = [path.relative_to(ROOT) for path in package.rglob("*.*") if path.suffix not in (".py", ".pyc")]
    assert names
    assert [name for name in names if not (installed / name).is_file()] == []
