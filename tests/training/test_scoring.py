import numpy as np
import pytest

from stream_norm.training.corpus import LabelledPost
from stream_norm.training.scoring import Scores, bootstrap_f1, interval, score


@pytest.mark.parametrize(
    ("token", "gold", "predicted", "counts"),
    [
        ("U", "you", "You", (1, 1, 1)),
        ("dont", "don't", "don’t", (1, 1, 1)),
        ("u", "you", "u", (0, 0, 1)),
        ("ur", "your", "you're", (0, 1, 1)),
        ("wit", "wit", "with", (0, 1, 0)),
        ("Cat", "cat", "CAT", (0, 0, 0)),
        ("ache", "", "ache", (0, 0, 0)),
        ("ache", "ache", "", (0, 0, 0)),
    ],
)
def test_right_proposed_and_needed(token, gold, predicted, counts):
    assert score([LabelledPost([token], [gold], [True])], [[predicted]]) == counts


def test_an_unscored_token_counts_for_nothing():
    assert score([LabelledPost(["u"], ["you"], [False])], [["your"]]) == (0, 0, 0)


def test_percentages():
    assert Scores(3, 4, 6).summary() == {"precision": 75, "recall": 50, "f1": 60}
    assert Scores(0, 0, 0).f1 == 0


def test_the_interval_matches_the_binomial_one():
    low, high = interval(bootstrap_f1(np.array([[1, 1, 1], [0, 1, 1]] * 200)))
    assert (low, high) == pytest.approx((45.1, 54.9), abs=0.5)
