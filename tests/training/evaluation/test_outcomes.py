import pytest

from stream_norm.training.corpus import LabelledPost
from stream_norm.training.evaluation.outcomes import outcomes_by_post
from stream_norm.training.evaluation.systems import System


def outcomes(tokens, forms, predicted):
    return next(
        outcomes_by_post(System("", [LabelledPost(tokens, forms, [True] * len(tokens))], [predicted]))
    )


def test_verdicts():
    found = outcomes(
        ["a", "u", "u", "ur", "wit"], ["a", "you", "you", "your", "wit"], ["a", "you", "u", "or", "with"]
    )
    assert [outcome.verdict for outcome in found] == ["kept", "right", "missed", "wrong", "harm"]


@pytest.mark.parametrize(
    ("typed", "forms", "kind"),
    [
        ("Cat", ["cat"], "Already right"),
        ("head ache", ["headache", ""], "Several tokens to one word"),
        ("idk", ["i don't know"], "One token to several words"),
        ("dont", ["don't"], "Missing apostrophe"),
        ("gr8", ["great"], "Written with digits"),
        ("sooo", ["so"], "Stretched"),
        ("pls", ["please"], "Letters left out"),
        ("dat", ["that"], "Other spelling"),
    ],
)
def test_kinds_of_word(typed, forms, kind):
    assert outcomes(typed.split(), forms, forms)[0].kind == kind
