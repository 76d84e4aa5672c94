"""The shipped bundle on made-up, model-labelled posts, beyond the shared text cases."""

import gc

import pytest
import torch

from stream_norm import Normalizer
from stream_norm.model.bundle import read_bundle
from stream_norm.model.default import model, shortlists, transfer


@pytest.fixture(scope="module")
def normalizer():
    return Normalizer.load("default")


@pytest.mark.parametrize(
    ("text", "normalized"),
    [
        ("i definately recieved it", "i definitely received it"),
        ("that was a beutiful speach", "that was a beautiful speech"),
        ("pleaseeeeeeeeeee stoppp", "please stop"),
        ("w o w that is a m a z i n g", "wow that is amazing"),
        ("h e l p me", "help me"),
        ("brb, omw, lmk", "be right back, on my way, let me know"),
        ("ill call you later", "i'll call you later"),
        ("were going to the beach tomorrow", "we're going to the beach tomorrow"),
        ("i left 'cause it rained", "i left because it rained"),
        ("the goverment is independant", "the government is independent"),
        ("thoooooooo", "though"),
        ("L O N D O N", "LONDON"),
        ("g o h o m e", "go home"),
        ("nooooo", "no"),
        ("plssss come w/ me", "please come with me"),
        ("heres why i did'nt", "here's why i didn't"),
        ("thanks 4 the help", "thanks for the help"),
    ],
)
def test_noise_is_fixed(normalizer, text, normalized):
    assert normalizer.normalize(text).normalized == normalized


@pytest.mark.parametrize(
    "text",
    [
        "the company raised its prices again",
        "police have not given a cause of death",
        "he became seriously ill last year",
        "i have 4 kids and 2 cats",
        "it was built in 500 BC",
        "Leonardo da Vinci painted it",
        "the colour of my neighbour's aeroplane",
        "add 5 ml and 20 mg per kg",
        "rewatching the ones that've aged well",
        "he didn 't know , and I 've said so",
        "a b c d e",
        "The baby weighed 4 kg at birth, and the lamp takes 2 w.",
        "we went to Toys R Us today",
        "I saw Lil Baby live",
        "ich bin im Haus und es ist kalt",
    ],
)
def test_right_text_is_left_alone(normalizer, text):
    assert normalizer.normalize(text).edits == []


def test_letters_of_two_posts_never_merge(normalizer):
    assert [result.edits for result in normalizer.normalize_batch(["l o", "o k"])] == [[], []]


def test_explain_names_an_undeclared_language(normalizer):
    assert {each.outcome for each in normalizer.explain("ich bin im Haus und es ist kalt")} == {"language"}


def test_a_result_depends_on_neither_its_batch_nor_the_cache(normalizer, monkeypatch):
    posts = ["ur so wonderfuuul", "", "!!!", "its a stramge day", "qzxvw wonderfuuul", "stramge", "l o v e u"]
    together = normalizer.normalize_batch(posts)
    monkeypatch.setattr(shortlists, "_CACHED_WORDS", 1)
    fresh = Normalizer.load("default")
    assert [fresh.normalize(post).normalized for post in posts] == [each.normalized for each in together]
    assert together[3].normalized == "it's a strange day"


def test_unknown_words_are_counted():
    fresh = Normalizer.load("default")
    fresh.normalize("the qzxvwk sat @home")
    assert fresh.word_counts() == (3, 1)


def test_loading_leaves_the_process_as_it_was():
    before = torch.get_rng_state(), gc.get_threshold(), torch.is_grad_enabled()
    Normalizer.load("default").normalize("u r wonderfuuul")
    assert torch.equal(torch.get_rng_state(), before[0])
    assert (gc.get_threshold(), torch.is_grad_enabled()) == before[1:]


def test_confidence_is_calibrated_out_of_fold():
    assert read_bundle("default").manifest.scores["cross_validation"]["calibration_error"] <= 0.05


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
def test_the_gpu_decides_as_the_cpu_does(normalizer):
    posts = ["u r gr8", "its a stramge day", "the dog lost its bone"]
    on_gpu = Normalizer.load("default", device="cuda").normalize_batch(posts)
    assert [each.normalized for each in on_gpu] == [normalizer.normalize(post).normalized for post in posts]


def test_part_of_a_run_of_letters_is_never_merged(normalizer):
    assert "run" not in normalizer.normalize("y r u n here").tokens


def test_inputs_packed_as_for_a_gpu_give_the_same_results(normalizer, monkeypatch):
    posts = ["pls", "see you tmrw", "ur so wonderfulllish", "a stramgest day"]
    expected = [normalizer.normalize(post) for post in posts]
    for module in (model, shortlists):
        monkeypatch.setattr(
            module, "to_device", lambda device, *arrays: transfer.copy_together(device, arrays)
        )
    fresh = Normalizer.load("default")
    assert [fresh.normalize(post) for post in posts] == expected
