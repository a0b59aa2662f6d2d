"""What is found in a text as it reads leads back to the right part of the raw text."""

import random
import re

import pytest

from hubspec.checks import Pattern, matchers

INLINE = [
    "{}",
    "**{}**",
    "_{}_",
    "`{}`",
    "~~{}~~",
    "***{}***",
    "<b>{}</b>",
    "[{}](http://a.test/{next})",
    '![{}](a.png "{next}")',
    "\u200e{}",
]
BLOCKS = ["{}", "# {}", "- {}", "7. {}", "> {}", "> - {}", "| {} |\n|---|"]
STEMS = ["w", "Straße", "cafe\u0301", "İz", "ﬁn", "退", "R&amp;D", "a\\*"]
AS_READ = {"R&amp;D": "R&D", "a\\*": "a*"}


@pytest.mark.parametrize("seed", range(4))
def test_a_match_maps_back_into_the_raw_text(seed):
    chance = random.Random(seed)
    for _ in range(50):
        stems = chance.choices(STEMS, k=12)
        words = [f"{stem}{number}x" for number, stem in enumerate(stems, 10)]
        read = [f"{AS_READ.get(stem, stem)}{number}x" for number, stem in enumerate(stems, 10)]
        # An address holds the word that follows it, to mislead the search for that word.
        styled = [
            chance.choice(INLINE if word == shown else INLINE[:3]).format(word, next=following)
            for word, shown, following in zip(words, read, [*words[1:], ""], strict=True)
        ]
        blocks = [chance.choice(BLOCKS).format(" ".join(styled[at : at + 3])) for at in range(0, 12, 3)]
        raw = ("é " * chance.choice([0, 505]) + "\n\n" + "\n\n".join(blocks)).replace(
            "\n", chance.choice(["\n", "\r\n"])
        )
        first, last = sorted(chance.sample(range(12), 2))
        start, end = (
            raw.index(styled[at], 0 if not at else raw.index(styled[at - 1]) + len(styled[at - 1]))
            + styled[at].index(words[at])
            for at in (first, last)
        )
        expected = raw[start : end + len(words[last])]
        wanted = read[first : last + 1]
        assert matchers.contains(" ".join(wanted)).quote(raw) == expected, raw
        assert Pattern(r"[\s\u200e]+".join(map(re.escape, wanted))).find(raw) == expected, raw
