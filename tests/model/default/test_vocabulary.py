from stream_norm.model.bundle import read_bundle
from stream_norm.model.default.vocabulary import Vocabulary


def test_looking_up_by_hash_agrees_with_the_dict_on_every_word():
    bundle = read_bundle("default")
    vocabulary = Vocabulary(bundle.table("words"), bundle.arrays("vocabulary"))
    words = ["", *vocabulary.words, *(f"qzx{number}" for number in range(50_000))]
    assert (vocabulary.look_up_many(words) == vocabulary.look_up(words)).all()
