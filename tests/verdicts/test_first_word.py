"""The first word of a streamed reply is the first that a reader sees: no thinking, and no markup."""

import pytest

from hubspec.targets.pieces import Answer
from hubspec.targets.requests import _Unfinished


@pytest.mark.parametrize(
    ("pieces", "first"),
    [
        (["Hel", "lo"], 0),
        (["<thi", "nk>Hm</think>", "Hello"], 2),
        (["**", "Hello**"], 1),
        (["1. ", "<b>", "Hello", "</b>"], 2),
        (["Hello, I", " think</think>", "Hello"], 2),
        (["<|channel|>analysis<|message|>Hm", "<|end|><|channel|>final<|message|>", "Hi", "<|return|>"], 2),
        ([" ", "👍", " "], 1),
        (["<think>", "Hm"], None),
    ],
)
def test_which_piece_has_the_first_word(pieces, first):
    message = _Unfinished("Assistant")
    for at, text in enumerate(pieces):
        message.add(Answer(text), at)
    assert message.began_at == first
