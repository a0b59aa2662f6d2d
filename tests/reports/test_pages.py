"""The transcript page and the index."""

import re
from pathlib import Path

import pytest

from hubspec.reports.pages import html_environment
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


def test_pages_are_right_whatever_becomes_of_the_cache_of_templates(tmp_path, monkeypatch):
    def rendered(template):
        (tmp_path / "page.html").write_text(template)
        return html_environment(tmp_path).get_template("page.html").render(word="<")

    def no_home():
        raise RuntimeError("Could not determine home directory.")

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    assert rendered("one {{ word }}") == "one &lt;"
    assert rendered("two {{ word }}") == "two &lt;"
    (kept,) = (tmp_path / "cache/hubspec/templates").iterdir()
    for length in (0, 30, 100):
        kept.write_bytes(kept.read_bytes()[:length])
        assert rendered("two {{ word }}") == "two &lt;"
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "page.html"))  # no folder can be made in it
    assert rendered("three") == "three"
    monkeypatch.setattr(Path, "home", no_home)
    assert rendered("four") == "four"
