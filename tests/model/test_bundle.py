import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from stream_norm.errors import BundleError
from stream_norm.model.bundle import Manifest, pack_bundle, read_bundle, write_bundle


def made(weight=1.0):
    manifest = Manifest(recipe="paper", settings={}, seed=0, threshold=0.5, data={}, scores={})
    return pack_bundle(manifest, arrays={"net": {"w": np.full(3, weight)}}, tables={"words": {"u": "you"}})


@pytest.fixture
def folder(tmp_path):
    write_bundle(made(), tmp_path / "bundle")
    return tmp_path / "bundle"


def edit_manifest(folder, **changes):
    path = folder / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_what_was_written_is_read(folder):
    bundle = read_bundle(folder)
    assert bundle.arrays("net")["w"].tolist() == [1, 1, 1]
    assert bundle.table("words") == {"u": "you"}
    assert bundle.model_id == made().model_id


def test_the_id_follows_what_decides_a_result():
    def with_manifest(**changes):
        return replace(made(), manifest=replace(made().manifest, **changes)).model_id

    assert len({made().model_id, made(2).model_id, with_manifest(threshold=0.6)}) == 3
    assert with_manifest(scores={"f1": 1}) == made().model_id


@pytest.mark.parametrize("name", ["net.safetensors", "words.json.xz", "manifest.json"])
def test_a_file_cut_short_is_named(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:-5])
    with pytest.raises(BundleError, match=f"damaged: {name}"):
        read_bundle(folder)


def test_a_missing_file_is_named(folder):
    (folder / "words.json.xz").unlink()
    with pytest.raises(BundleError, match=r"damaged: words\.json\.xz is missing"):
        read_bundle(folder)


def test_a_file_that_the_manifest_does_not_list_is_not_used(folder):
    edit_manifest(folder, files={})
    with pytest.raises(BundleError, match="does not list"):
        read_bundle(folder).table("words")


def test_a_manifest_cannot_name_a_file_outside_its_folder(folder):
    (folder / "words.json.xz").rename(folder.parent / "words.json.xz")
    edit_manifest(folder, files={"../words.json.xz": made().manifest.files["words.json.xz"]})
    with pytest.raises(BundleError, match="damaged"):
        read_bundle(folder)


@pytest.mark.parametrize("content", ["", "[]", "{}", '{"format_version": 1}'])
def test_an_unreadable_manifest_is_damage(folder, content):
    (folder / "manifest.json").write_text(content)
    with pytest.raises(BundleError, match="damaged"):
        read_bundle(folder)


def test_an_unknown_version_is_refused_whatever_its_fields(folder):
    edit_manifest(folder, format_version=99, novelty=True)
    with pytest.raises(BundleError, match="format version 99"):
        read_bundle(folder)


def test_a_missing_bundle_names_the_shipped_ones(tmp_path):
    with pytest.raises(BundleError, match="default or paper"):
        read_bundle(tmp_path / "nothing")


def test_a_new_bundle_replaces_the_old_and_leaves_no_scraps(folder):
    write_bundle(made(2), folder)
    assert read_bundle(folder).model_id == made(2).model_id
    assert list(folder.parent.iterdir()) == [folder]


@pytest.mark.parametrize("failure", [OSError, KeyboardInterrupt])
@pytest.mark.parametrize(
    ("step", "call"), [("write_bytes", 1), ("write_bytes", 3), ("rename", 1), ("rename", 2)]
)
def test_a_failure_at_any_step_leaves_the_old_bundle(folder, monkeypatch, failure, step, call):
    real, calls = getattr(Path, step), []

    def failing(*arguments):
        calls.append(arguments)
        if len(calls) == call:
            raise failure
        return real(*arguments)

    monkeypatch.setattr(Path, step, failing)
    with pytest.raises(failure):
        write_bundle(made(2), folder)
    assert read_bundle(folder).model_id == made().model_id
    assert list(folder.parent.iterdir()) == [folder]


@pytest.mark.parametrize("destination", ["bundle", "bundle/notes.txt", "."])
def test_other_files_are_never_overwritten(folder, destination):
    (folder / "notes.txt").write_text("mine")
    with pytest.raises(BundleError, match="choose another place"):
        write_bundle(made(2), folder.parent / destination)
    assert (folder / "notes.txt").read_text() == "mine"
