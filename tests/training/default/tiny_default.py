"""Made-up word lists and unlabelled text, small enough to train `default` on in seconds."""

import random

from tests.training import tiny

SETTINGS = {
    "members": 2,
    "rarest_word": 4.5,
    "words_per_language": 300,
    "made_sentences": 200,
    "ranker_epochs": 40,
    "reader_epochs": 10,
    "chooser_epochs": 10,
}
_STEMS = "walk talk sing read cook play jump look work call wait help rest hunt park kick lift pack sail mix"
_OTHER_WORDS = "a and are bad bring got head i is its it my please so the to want we you love color team"


def job(folder, extra_posts=None, **settings):
    made = tiny.job(folder)
    made.public_posts = len(made.posts)
    made.overrides = SETTINGS | settings
    chance = random.Random(0)
    stems = _STEMS.split()
    sentences = [
        chance.choice(
            ["We want to {}.", "You are {}ing today.", "I love the {}s.", "Please {} with Sam."]
        ).format(stem)
        for stem in chance.choices(stems, k=100)
    ]
    words = [stem + ending for stem in stems for ending in ("", "s", "ing")] + _OTHER_WORDS.split() + ["Sam"]
    texts = [f"tweets-{number}.txt" for number in range(1, 6)] + ["reddit.tsv", "wikipedia.txt"]
    files = {"lexicons/scowl.american.70": words, "lexicons/emnlp_dict.txt": ["plese\tplease"]}
    for name, lines in (files | {f"text/{name}": sentences for name in texts}).items():
        path = made.public_data / name
        path.parent.mkdir(exist_ok=True)
        path.write_text("\n".join(lines))
    if extra_posts:
        made.add_posts(extra_posts, extra_posts.name)
    return made
