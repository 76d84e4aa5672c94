import sys

import pytest

from stream_norm import Normalizer
from stream_norm.cli.main import main
from stream_norm.model.bundle import read_bundle, write_bundle
from stream_norm.training.paper import recipe
from tests.training import tiny

QUICK = [f"--set={name}={value}" for name, value in (tiny.SETTINGS | {"max_epochs": 1}).items()]


@pytest.fixture(autouse=True)
def fetched(tmp_path, monkeypatch):
    tiny.write_public_data(tmp_path / "data")
    monkeypatch.chdir(tmp_path)


def train(*arguments):
    return main(["train", "ours", "--recipe", "paper", "--device", "cpu", *QUICK, *arguments])


def test_a_team_adds_its_posts_to_the_public_ones(tmp_path, capsys):
    (tmp_path / "a.tsv").write_text("brb\tbe right back\n")
    (tmp_path / "b.json").write_text('[{"input": ["pt"], "output": ["patient"]}]')
    assert train("--data", "a.tsv", "--data", "b.json") == 0
    assert Normalizer.load("ours").normalize("brb pt pls").normalized == "be right back patient please"
    assert {"a.tsv", "b.json"} < read_bundle("ours").manifest.data.keys()
    assert "fold-3 of 3: epoch 1" in capsys.readouterr().err
    assert not (tmp_path / "ours.work").exists()


def test_the_public_posts_can_be_left_out(tmp_path):
    (tmp_path / "a.tsv").write_text("brb\tbe right back\n\n" * 9)
    assert train("--data", "a.tsv", "--no-public-posts") == 0
    assert list(read_bundle("ours").table("dictionary")) == ["brb"]


def test_the_ablations_reuse_the_bundles_members(capsys):
    assert train("--ablations") == 0
    table, progress = capsys.readouterr()
    settings = [line.split(" | ")[0][2:] for line in table.splitlines()[2:]]
    assert settings == ["Full system", "No dictionary", "No neighbours", "Dictionary only"]
    assert f"{read_bundle('ours').manifest.scores['cross_validation']['f1']:.2f}" in table.splitlines()[2]
    assert progress.count(": epoch 1,") == 6


def test_an_interruption_leaves_the_old_bundle(tmp_path, monkeypatch, capsys):
    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    write_bundle(tiny.bundle(), tmp_path / "ours")
    monkeypatch.setattr(recipe, "fit_member", interrupt)
    assert train() == 130
    assert "the same command resumes" in capsys.readouterr().err
    assert read_bundle("ours").model_id == tiny.bundle().model_id


def test_a_folder_of_other_files_is_refused_before_training(capsys):
    assert main(["train", "data", "--recipe", "paper"]) == 1
    assert capsys.readouterr().err.endswith("no part of a bundle: choose another place\n")


def test_missing_public_data_says_how_to_get_it(capsys):
    assert train("--public-data", "nowhere") == 1
    assert "stream-norm data fetch" in capsys.readouterr().err


def test_a_missing_extra_is_named(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "Levenshtein", None)
    assert train() == 1
    assert "[train] extra" in capsys.readouterr().err
