"""Seeded properties of folding, decoding and telling typos."""

import unicodedata

from hypothesis import given, settings
from hypothesis import strategies as st

from hubspec.text.decoding import decode, decode_exactly
from hubspec.text.folding import fold
from hubspec.text.reading import find
from hubspec.text.typos import typo_of

QUICK = settings(derandomize=True, max_examples=120, deadline=None)
TRICKY = "aeiIsS ß\t\n\u00a0\u200b\u00ad\u0301\u0308éÉİıſﬁ'’\"“´`½ΣςǅÅ中한ｱ😀.,30"
TEXT = st.text(st.sampled_from(TRICKY) | st.characters(codec="utf-8"), max_size=12)


@QUICK
@given(TEXT)
def test_folding_twice_changes_nothing(text):
    assert fold(fold(text)) == fold(text)


@QUICK
@given(TEXT, st.sampled_from(["NFC", "NFD", "NFKC", "NFKD"]))
def test_folding_ignores_unicode_form(text, form):
    assert fold(unicodedata.normalize(form, text)) == fold(text)


@QUICK
@given(st.text("abéßσ \"'", max_size=12))
def test_folding_ignores_case_spaces_and_the_kind_of_quote(text):
    retyped = text.upper().replace(" ", "\u00a0\n").replace('"', "”").replace("'", "’")
    assert fold(f" {retyped}\t") == fold(text)


@QUICK
@given(TEXT, TEXT.filter(fold), TEXT)
def test_what_is_found_is_a_part_of_the_text_that_reads_as_the_needle(before, needle, after):
    text = f"{before} {needle} {after}"
    found = find(needle, text)
    assert found in text
    assert fold(needle) in fold(found)


@QUICK
@given(
    st.text("aé€“\n\r中", max_size=20).map("Feature: {}".format),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
)
def test_decoding_gives_plain_lines_and_can_be_undone(text, encoding):
    data = text.encode(encoding)
    assert decode(data, "f") == text.replace("\r\n", "\n").replace("\r", "\n")
    assert str.encode(*decode_exactly(data, "f")) == data


@QUICK
@given(st.text("abc", min_size=4, max_size=7), st.integers(0, 2))
def test_one_slip_is_a_typo_and_two_are_another_word(word, at):
    swapped = word[:at] + word[at + 1] + word[at] + word[at + 2 :]
    for slip in (swapped, word[:at] + word[at + 1 :], f"{word[:at]}x{word[at:]}", word.upper()):
        assert typo_of(slip, [word]) == word
    assert typo_of(f"xx{word[2:]}", [word]) is None
