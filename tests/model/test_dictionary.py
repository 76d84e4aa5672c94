from stream_norm.model.dictionary import Dictionary


def test_forms_run_from_the_commonest():
    known = Dictionary.count([("ur", "you're"), ("ur", "your"), ("ur", "your")])
    assert list(known.forms("ur").items()) == [("your", 2), ("you're", 1)]


def test_a_spelling_that_is_mostly_corrected_is_no_normal_form():
    assert Dictionary.count([("soo", "so"), ("soo", "so"), ("soo", "soo")]).normal_forms() == {"so"}


def test_a_tie_or_an_unseen_word_is_left_alone():
    known = Dictionary.count([("its", "it's"), ("its", "its")])
    assert [known.commonest("its"), known.commonest("new")] == ["its", "new"]
