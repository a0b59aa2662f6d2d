"""Every relative link in the README and the manual leads to a file, and to a heading in it."""

import re

import pytest

from harness import CHECKOUT

PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]


def prose(page):
    return re.sub(r"(?ms)^ *```.*?^ *```$", "", page.read_text(encoding="utf-8"))


def anchors(page):
    """The names that GitHub gives the page's headings."""
    headings = re.findall(r"(?m)^#+ (.+)$", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    without_code = re.sub(r"`[^`\n]*`", "", prose(page))
    return re.findall(r"\]\((?!\w+:)([^)\s]+)\)", without_code)


def resolves(page, link):
    path, _, anchor = link.partition("#")
    file = page.parent / path if path else page
    return file.exists() and (not anchor or anchor in anchors(file))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_resolves(page):
    assert [link for link in links(page) if not resolves(page, link)] == []


def test_the_readme_links_to_every_page():
    readme, *manual = PAGES
    assert {f"docs/{page.name}" for page in manual} <= set(links(readme))
