import numpy as np
import pytest

from stream_norm import Normalizer
from stream_norm.errors import BundleError
from stream_norm.model.bundle import pack_bundle
from tests.training import tiny


@pytest.fixture(scope="module")
def normalizer():
    return Normalizer.load(tiny.bundle(), device="cpu")


def with_labels(relabel):
    """The tiny bundle, with its list of edit scripts rewritten."""
    bundle = tiny.bundle()
    arrays = {name: bundle.arrays(name) for name in ("tagger", "member-1", "member-2", "member-3")}
    tables = {name: bundle.table(name) for name in ("paper", "tagger", "dictionary")}
    tables["paper"]["labels"] = relabel(tables["paper"]["labels"])
    return Normalizer.load(pack_bundle(bundle.manifest, arrays=arrays, tables=tables), device="cpu")


def test_the_dictionary_settles_a_word_with_one_form(normalizer):
    [edit] = normalizer.normalize("lol").edits
    assert (edit.norm, edit.stage) == ("laughing out loud", "dictionary")


def test_the_lstms_settle_a_word_by_its_neighbours(normalizer):
    posts = [["we", "want", "2", "walk"], ["we", "got", "2", "walks"]]
    assert [forms[2] for forms in normalizer.normalize_tokens(posts)] == ["to", "2"]


def test_the_lstms_carry_an_edit_over_to_a_new_word(normalizer):
    edit = normalizer.normalize("u are barkin").edits[-1]
    assert (edit.norm, edit.stage) == ("barking", "model")


def test_a_word_vanishes_only_into_its_merge(normalizer):
    posts = [["head", "ache"], ["head"], ["ache"], ["head", "@sam", "ache"]]
    merged, *others = normalizer.normalize_tokens(posts)
    assert merged == ["headache", ""]
    assert all(form and form != "headache" for forms in others for form in forms)


def test_a_protected_word_is_not_merged():
    normalizer = Normalizer.load(tiny.bundle(), device="cpu", lexicon={"ache": None})
    assert normalizer.normalize_tokens([["head", "ache"]])[0][1] == "ache"


@pytest.mark.parametrize(
    ("script", "word", "form"),
    [
        ([[1, "", ""]], "cart", "crt"),
        ([[0, "", ""]], "z", "z"),
        ([[0, "", " "]], "z", "z"),
        ([[9, "g", None]], "sooo", "sooo"),
        ([], "sooo", "so"),
        ([[2, "", ""]], "x3000x", "x3000x"),
        ([[1, "", ""], [2, "", ""]], "x33x", "x33x"),
        ([[1, "", "at"]], "l8er", "later"),
        ([[0, "x", None]], "ab" * 30, "ab" * 30),
        ([[0, "x", None]], "#tag", "#tag"),
    ],
)
def test_what_comes_of_a_script(script, word, form):
    assert with_labels(lambda labels: [script] * len(labels)).normalize_tokens([[word]]) == [[form]]


def test_labels_that_do_not_fit_the_networks_are_refused():
    with pytest.raises(BundleError, match="labels"):
        with_labels(lambda labels: labels[1:])


def test_a_batch_equals_its_posts_one_at_a_time(normalizer):
    texts = ["want 2 go", "", "@sam", "got 2", "barkin head", "ache sooo 😀 dancin", "lol"]
    assert normalizer.normalize_batch(texts) == [normalizer.normalize(text) for text in texts]


def test_min_confidence_holds_back_weaker_edits():
    strict = Normalizer.load(tiny.bundle(), device="cpu", min_confidence=0.9)
    assert strict.normalize("pls lol").normalized == "pls laughing out loud"


def test_an_explanation_has_the_choice_and_the_word_itself(normalizer):
    explained = normalizer.explain("we want 2 walk")[2]
    forms, probabilities = zip(*explained.candidates, strict=True)
    assert forms[0] == "to" and "2" in forms
    assert np.sum(probabilities) <= 1.001


def test_unknown_words_are_counted():
    normalizer = Normalizer.load(tiny.bundle(), device="cpu")
    normalizer.normalize("@sam they want zebras !")
    assert normalizer.word_counts() == (3, 1)
