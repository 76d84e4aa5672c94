import numpy as np
import pytest

from stream_norm.errors import InputError
from stream_norm.training.corpus import LabelledPost
from stream_norm.training.paper.ablations import wilcoxon_p
from stream_norm.training.paper.recipe import count_merges, train
from tests.training import tiny


def test_the_manifest_tells_how_the_bundle_was_made():
    manifest = tiny.bundle().manifest
    assert manifest.settings.items() >= tiny.SETTINGS.items()
    assert len(manifest.data) == 4
    assert manifest.scores["tagger_accuracy"] == 100
    assert manifest.scores["cross_validation"]["f1"] > 85
    assert tiny.bundle().arrays("member-3")["output.weight"].dtype == np.float16


def test_an_interrupted_training_resumes_and_ends_the_same(tmp_path):
    def interrupt(line):
        if line.startswith("fold-2"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(tiny.job(tmp_path / "resumed", interrupt, max_epochs=1))
    lines = []
    resumed = train(tiny.job(tmp_path / "resumed", lines.append, max_epochs=1))
    assert [line[:6] for line in lines if "epoch" in line] == ["fold-2", "fold-3"]
    assert resumed.contents == train(tiny.job(tmp_path / "straight", max_epochs=1)).contents


def test_training_stops_when_validation_stalls(tmp_path):
    lines = []
    train(tiny.job(tmp_path, lines.append, folds=2, patience=1, max_epochs=50))
    last = [line for line in lines if line.startswith("fold-1")][-1]
    epoch, best = int(last.split("epoch ")[1].split(",")[0]), int(last.rstrip(")").split()[-1])
    assert epoch == best + 1 < 50


@pytest.mark.parametrize(("count", "token"), [(2, "u"), (3, "u"), (30, "@sam")])
def test_too_little_to_learn_from_is_refused(tmp_path, count, token):
    job = tiny.job(tmp_path, folds=2)
    job.posts = [LabelledPost([token], [token], [True])] * count
    with pytest.raises(InputError, match="labelled posts"):
        train(job)


def test_only_words_that_spell_their_form_are_a_merge():
    post = LabelledPost(["L", "o", "v", "e", "b", "comes"], ["love", "", "", "", "b", ""], [True] * 6)
    assert count_merges([post]) == [(("l", "o", "v", "e"), 1)]


def test_five_folds_that_all_agree_give_the_papers_p():
    assert wilcoxon_p([80, 81, 82, 83, 84], [79, 79, 79, 79, 79]) == pytest.approx(0.043, abs=0.0005)
    assert wilcoxon_p([80] * 5, [80] * 5) == 1
