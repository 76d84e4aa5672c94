import pytest

from tests.service.pipeline import Pipeline


@pytest.fixture
def pipeline(kafka, request):
    failures_before = request.session.testsfailed
    with Pipeline(kafka) as running:
        yield running
        if request.session.testsfailed > failures_before:
            for daemon in running.daemons:
                print(daemon.log)


@pytest.fixture
def model_fault(tmp_path, monkeypatch):
    """Write a fault's name to this file, and every stand-in model has it."""
    file = tmp_path / "fault"
    monkeypatch.setenv("MODEL_FAULT", str(file))
    return file
