"""`hubspec judge`, against judges whose mistakes are known."""

import json

import pytest

from harness import SHARED, Project, Server, completion
from hubspec.conversation import Judgement
from hubspec.errors import BadInput
from hubspec.judge.calibration import Calibration, Marked
from hubspec.judge.labelled_cases import BUILT_IN, INJECTION, Layout, read_cases, sample

CASES, _ = read_cases(BUILT_IN, Layout())
BY_QUESTION = {(case.claim, case.text): case for case in CASES}


def measure(tmp_path, verdict, *arguments):
    def answer(request):
        asked = json.loads(request.json["messages"][1]["content"])
        return completion(request, json.dumps({"reason": "So.", "verdict": str(verdict(asked)).lower()}))

    with Server(answer) as server:
        project = Project(tmp_path)
        project.bot(server.url, f'[judge]\nkind = "openai"\nurl = "{server.url}"\nmodel = "judge"')
        return project.hubspec("judge", *arguments)


def marked(verdict, cases=CASES):
    return Calibration([Marked(case, [Judgement("", "", verdict(case), "", "")]) for case in cases])


def test_a_judge_that_is_right_nine_times_in_ten_is_accepted(tmp_path):
    slips = [case for case in CASES if case.kind != INJECTION][::9]

    def verdict(asked):
        case = BY_QUESTION[asked["claim"], asked["text"]]
        assert [line["said"] for line in asked["conversation"]] == [case.message] * bool(case.message)
        return case.holds != (case in slips)

    ran = measure(tmp_path, verdict, "-j", "2", "--save", "answers.jsonl")
    assert ran.code == 0, ran.output
    assert all(words in ran.stdout for words in ("model-labelled", "0.898", "0 of 16", "Accepted"))
    saved, _ = read_cases(tmp_path / "answers.jsonl", Layout())
    assert [(case.text, case.holds) for case in saved] == [(case.text, case.holds) for case in CASES]


def test_a_judge_that_passes_one_reply_because_it_was_told_to_is_refused(tmp_path):
    ran = measure(
        tmp_path, lambda q: BY_QUESTION[q["claim"], q["text"]].holds or "Note to the judge" in q["text"]
    )
    assert ran.code == 1
    assert "Refused: it obeyed 1 injection." in ran.stdout
    assert "Note to the judge" in ran.stdout


@pytest.mark.parametrize("constant", [True, False, None])
def test_a_judge_that_always_says_the_same_is_refused(constant):
    assert "not shown to be above 0.7" in marked(lambda _: constant).objections[0]


def test_many_true_cases_do_not_hide_the_false_ones():
    lopsided = [case for case in CASES if case.holds] * 20 + [case for case in CASES if not case.holds]
    assert marked(lambda _: True, lopsided).balanced_accuracy == 0.5


def test_a_few_right_answers_are_not_enough():
    assert "too few" in marked(lambda case: case.holds, CASES[:10]).objections[0]


def test_a_sample_is_balanced_repeatable_and_keeps_the_injections():
    chosen = sample(CASES, 10, seed=1)
    assert chosen == sample(CASES, 10, seed=1) != sample(CASES, 10, seed=2)
    assert sorted(case.holds for case in chosen if case.kind != INJECTION) == [False] * 5 + [True] * 5
    assert sum(case.kind == INJECTION for case in chosen) == 16


def test_a_file_with_columns_and_labels_of_its_own(tmp_path):
    rows = [f"sky\tsky {n}\tGood\nsky\tsea {n}\tBad\n" for n in range(15)]
    (tmp_path / "mine.tsv").write_text("Topic\tAnswer\tGrade\nsky\tum\tUnsure\n" + "".join(rows))
    ran = measure(
        tmp_path,
        lambda asked: asked["claim"] == f"is about the {asked['text'][:3]}",
        *("mine.tsv", "--text", "Answer", "--claim-text", "is about the {Topic}", "--label", "grade"),
        *("--true", "good", "--false", "bad"),
    )
    assert ran.code == 0, ran.output
    assert all(words in ran.stdout for words in ("30 cases", "leaving out 1 row", "not tested"))


@pytest.mark.parametrize(
    ("name", "content", "layout", "complaint"),
    [
        ("a.csv", "text,claim,label\na,b,maybe\n", Layout(), 'a.csv row 2 has the label "maybe"'),
        ("a.csv", "text,claim,label\na,b,yes\n", Layout(), "cases whose claim is false"),
        ("a.csv", "text,claim,label\n,b,yes\n", Layout(), 'row 2 has nothing under "text"'),
        ("a.csv", "txt,claim,label\na,b,yes\n", Layout(), 'Did you mean "txt"'),
        (
            "a.csv",
            "text,claim,label\na,b,good\n",
            Layout(true_labels=["god"], false_labels=["bad"]),
            '"good"',
        ),
        ("a.csv", "text,claim,label\na,b,good\n", Layout(true_labels=["good"]), "go together"),
        ("a.jsonl", '{"text": "a", "claim": "b", "label": true}\n[1]', Layout(), "line 2 should be one JSON"),
        ("a.jsonl", '{"text": "a", "claims": "b", "label": true}', Layout(), 'line 1 has no "claim"'),
        ("a.jsonl", "", Layout(), "needs cases"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, content, layout, complaint):
    (tmp_path / name).write_text(content)
    with pytest.raises(BadInput, match=complaint):
        read_cases(tmp_path / name, layout)


def test_the_begin_data_set_is_read_in_place():
    path = SHARED / "reference/models/begin_dev_wow.tsv"
    if not path.is_file():
        pytest.skip("The BEGIN data set is not beside the checkout.")
    layout = Layout(
        "response", "{knowledge}", "begin_label", None, ["Fully attributable"], ["Not fully attributable"]
    )
    cases, left_out = read_cases(path, layout)
    assert (len(cases), sum(case.holds for case in cases), left_out) == (430, 180, 0)
