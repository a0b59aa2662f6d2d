"""`hubspec compare` on two ordinary runs, of one trial each."""

import re
import shlex
from urllib.parse import unquote

import pytest

from harness import Project, Server, completion, echo_bot

FEATURE = """
    @examples=faq.csv
    Scenario Outline: Every question that customers often ask us gets the answer that the handbook gives
      When I say "<question>"
      Then the reply contains "<answer>"

    Scenario: Reworded
      When I say "q0"
      Then the reply contains "{}"

    Scenario: Early slip
      When I say "q9"
      And I say "q0"
      Then no reply contains "idea"
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project, forgotten = Project(tmp_path_factory.mktemp("compared")), set()

    def bot(request):
        if request.method == "GET":
            return echo_bot(request)
        said = request.json["messages"][-1]["content"]
        return completion(request, "No **idea** <script>" if said in forgotten else f"It is a{said[1:]}.")

    project.write("features/faq.csv", "question,answer\n" + "".join(f"q{n},a{n}\n" for n in range(1, 7)))
    with Server(bot) as server:
        project.bot(server.url)
        project.feature("faq", FEATURE.format("a0"))
        project.behave("-D", "out=a")
        forgotten |= {"q3", "q5", "q9"}
        project.feature("faq", "\n" + FEATURE.format("b0"))
        project.behave("-D", "out=b")
        project.compared = project.hubspec("compare", "a", "b", "--html", "out/c.html", "--markdown", "c.md")
        project.forgotten = forgotten
        yield project


def lines_of(ran):
    return [" ".join(line.split()) for line in ran.stdout.splitlines()]


def test_new_failures_come_first_with_their_row_and_both_replies(project):
    lines = lines_of(project.compared)
    table = lines[lines.index("Change Scenario A B Why") + 1 :]
    assert "3 newly failing (may be chance), 1 edited, 4 cannot tell" in lines
    assert all(line.startswith("now fails") and line.endswith("May be chance.") for line in table[:3])
    assert "faq.csv row 4 · question: q3" in table[0]
    assert "Me: q3 A: It is a3. B: No **idea** <script>" in " ".join(lines)
    assert "Me: q9 A: It is a9. B: No **idea** <script>" in " ".join(lines)
    assert r"| q3 | It is a3. | No \*\*idea\*\* \<script\> |" in (project.root / "c.md").read_text("utf-8")


def test_an_edited_check_is_neither_a_regression_nor_an_all_clear(project):
    lines = lines_of(project.compared)
    assert 'steps of "Reworded" the reply contains "a0" the reply contains "b0"' in lines
    assert "edited Reworded passed failed The scenario changed between the runs." in lines
    assert project.compared.code == 2


def test_the_page_has_both_replies_and_links_to_their_transcripts(project):
    page = (project.root / "out/c.html").read_text("utf-8")
    links = [project.root / "out" / unquote(each) for each in re.findall(r'href="([^"]+)"', page)]
    assert len(set(links)) == 8
    assert all(link.is_file() for link in links)
    assert "It is a3." in page
    assert "<strong><mark>idea</mark></strong>" in page
    assert "<script>" not in page


def test_the_advised_commands_settle_it(project):
    before, after, compare = (shlex.split(line, comments=True) for line in lines_of(project.compared)[-3:])
    project.behave(*after[1:])
    project.forgotten.clear()
    project.behave(*before[1:])
    assert "3 worse, 4 cannot tell" in lines_of(project.hubspec(*compare[1:]))


def test_the_record_alone_is_enough(project):
    project.write("bare/run.json", (project.root / "a/run.json").read_bytes())
    assert "3 newly failing" in project.hubspec("compare", "bare", "b").stdout
