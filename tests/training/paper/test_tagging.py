from stream_norm.training.clusters import ClusterEntry
from stream_norm.training.paper.tagging import tagging_accuracy, train_tagger


def test_the_tagger_keeps_no_handle_hashtag_address_or_link_yet_still_tags_them():
    tagged = [
        ("@sam", "@"),
        ("#sam", "#"),
        ("sam@example.com", "U"),
        ("http://a.example/sam/1", "U"),
        ("hi", "!"),
    ]
    clusters = {word: ClusterEntry("01", 900) for word, _ in [*tagged, ("<URL-sam.example>", "U")]}
    tagger = train_tagger([tagged] * 9, clusters)
    assert "sam" not in repr(tagger.pack()[0]).replace("prefix sam", "").replace("suffix sam", "")
    assert list(tagger.clusters) == ["hi"]
    assert tagging_accuracy(tagger, [[("@kim", "@"), ("#new", "#")]]) == 100
