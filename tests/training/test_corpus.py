import gzip
import json

import pytest

from stream_norm.errors import InputError
from stream_norm.training.corpus import LabelledPost, count_forms, other_folds, read_labelled, split_folds

POSTS = [
    LabelledPost(["[", "U", "head", "ache"], ["[", "you", "headache", ""], [True] * 4),
    LabelledPost(['"', "idk"], ['"', "i don't know"], [True] * 2),
]
TABBED = '[\t[\nU\tyou\nhead\theadache\nache\t\n\n"\t"\nidk\tI don’t know\n'
JSON = json.dumps([{"tid": "1", "input": post.tokens, "output": post.forms} for post in POSTS], indent=1)


def read(tmp_path, content, name="posts"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_labelled(tmp_path / name)


@pytest.mark.parametrize(
    "content",
    [
        JSON,
        "\ufeff\n" + JSON.replace("\n", "\r\n"),
        TABBED,
        TABBED.rstrip(),
        "\ufeff" + TABBED.replace("\n", "\r\n"),
        TABBED.replace("\n", "\r"),
        TABBED.replace("ache\t\n", "ache\n"),
        TABBED.replace("\t", " \t "),
        TABBED.replace("\n", "\t\t\n"),
        "\n\n" + TABBED.replace("\n\n", "\n\t\n\n"),
        "Raw\tNorm\n" + TABBED,
        TABBED.replace('"', '""""'),
        "\n".join(
            '"{}"'.format(line.replace('"', '""').replace("\t", '"\t"')) for line in TABBED.split("\n")
        ),
    ],
)
def test_files_as_people_save_them_give_the_same_posts(tmp_path, content):
    assert read(tmp_path, content) == POSTS


def test_a_gzipped_file_is_read(tmp_path):
    assert read(tmp_path, gzip.compress(JSON.encode()), "posts.json.gz") == POSTS


def test_a_third_column_says_what_is_scored(tmp_path):
    assert read(tmp_path, "u\tyou\t1\nwanna\twanna\t0\n")[0].scored == [True, False]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no labelled posts"),
        ("[]", "no labelled posts"),
        ("My posts\n" + TABBED, "line 1 should be a token, a tab"),
        ("My posts\t\n\n" + TABBED, "line 1 has no normal form"),
        ("norm\traw\nyou\tu\n", "the token should be in the first column"),
        ("u,you\n", "line 1 should be"),
        ("u\tyou\nr are\n", "line 2 should be"),
        ("we\twe\nare\n", "line 2 should be"),
        ("u\tyou\tmaybe\n", "line 1: only 1"),
        (JSON[:-9], "line 25 breaks"),
        ('{"input": ["u"], "output": ["you"]}', "JSON list"),
        ('[{"input": ["u"]}]', 'post 1 needs "output"'),
        ('[{"input": ["u", 2], "output": ["you", "to"]}]', 'post 1 needs "input"'),
        ('[{"input": ["u", "r"], "output": ["you"]}]', "2 input tokens and 1 output"),
        (TABBED.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_the_place_and_the_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def test_folds_share_out_the_posts_by_the_seed():
    folds = split_folds(range(23), 5, seed=3)
    assert sorted(folds[1] + other_folds(folds, 1)) == list(range(23))
    assert {len(fold) for fold in folds} == {4, 5}
    assert folds == split_folds(range(23), 5, seed=3) != split_folds(range(23), 5, seed=4)


def test_the_dictionary_holds_no_merge_mention_link_or_unscored_word():
    tokens = ["@sam", "https://example.com/a", "wanna", "2"]
    post = LabelledPost(tokens, [*tokens[:3], "to"], [True, True, False, True])
    assert count_forms([POSTS[0], post]).counts == {"2": {"to": 1}, "u": {"you": 1}}
