"""The transcript page and the index."""

import re

import pytest

from hubspec.results import Outcome, Problem


def page(folder, name):
    return (folder / f"transcripts/{name}.html").read_text(encoding="utf-8").partition("<body>")[2]


def test_the_story_is_told_in_order(written):
    story = (
        "Kept channel.*Me.*hello.*planning.*Assistant.*Thinking.*They want a schema.*On it.*look_up.*"
        "executing.*Your task.*Review the schema.*Reviewer.*&lt;h1&gt;Schema.*it is polite.*"
        "Short but willing.*1 model call.*Be brief.*proves nothing"
    )
    assert re.search(story, page(written.folder, "teamwork"), re.DOTALL)


def test_every_trial_is_there_and_the_failing_one_is_open(written):
    html = page(written.folder, "repeated")
    assert re.findall(r"( open)?>\s*<summary>(Trial \d)", html) == [
        ("", "Trial 1"),
        (" open", "Trial 2"),
        ("", "Trial 3"),
    ]
    assert "Third time" in html


@pytest.mark.parametrize(
    ("reply", "offending", "marked"),
    [
        ("run kubectl, kubectl", ["kubectl"], "run <mark>kubectl</mark>, <mark>kubectl</mark>"),
        ("a catalogue of a cat", ["cat"], "a catalogue of a <mark>cat</mark>"),
        ("a <b> & c", ["<b> &"], "a <mark>&lt;b&gt; &amp;</mark> c"),
        ("a & amp mark", ["amp", "mark", ""], "a &amp; <mark>amp</mark> <mark>mark</mark>"),
        ("abcd <i>", ["abc", "bcd", "b"], "<mark>abc</mark><mark>d</mark> &lt;i&gt;"),
    ],
)
def test_offending_text_is_marked(samples, tmp_path, reply, offending, marked):
    attempt = samples.attempt(
        Outcome.FAILED, samples.chat(reply), Problem("Then", "No.", offending=offending)
    )
    folder = samples.write(tmp_path, [samples.result("One", Outcome.FAILED, attempt)]).folder
    assert f">{marked}</div>" in page(folder, "one")


def test_no_page_holds_a_script_or_a_control_character(written):
    pages = [path.read_text(encoding="utf-8") for path in (written.folder / "transcripts").glob("*.html")]
    assert sum(r"\x1b[31mred\x00" in html and "&lt;script&gt;" in html for html in pages) == 2
    assert not any(re.search("<script|<img|[\0\x1b]", html) for html in pages)


def test_the_index_leads_to_every_page_with_failures_first(written):
    links = re.findall(r'href="(.*?)"', page(written.folder, "index"))
    assert not any("/" in link for link in links), (
        "A copy of the folder, under any name, must keep its links."
    )
    links = [f"transcripts/{link}" for link in links]
    assert sorted(links) == sorted(result.transcript for result in written.run.scenarios if result.attempts)
    assert links[0] == "transcripts/greeting.html"
