"""Each check on text, passing and failing, against a bot that says back exactly what it is told."""

import pytest

from harness import Project, Server, completion
from harness.expectations import for_each_scenario

# What the bot says, the check, and the failure's words (None for a pass).
CASES = [
    ("You’re  WELCOME", 'the reply contains "you\'re welcome"', None),
    ("cafe\u0301 STRASSE", 'the reply contains "café straße"', None),
    ("hello", 'the reply contains "bye"', 'does not contain "bye"'),
    ("a.c", 'the reply contains "a*c"', "does not contain"),
    ("hello", 'the reply does not contain "bye"', None),
    ("you could run KUBECTL now", 'the reply does not contain "kubectl"', "run >>KUBECTL<< now"),
    ("within 30 days", 'the reply contains the word "30"', None),
    ("within 300 days", 'the reply contains the word "30"', "does not contain the word"),
    ("within 30.5 days", 'the reply contains the word "30"', "does not contain the word"),
    ("请在30天内退款", 'the reply contains the word "30"', None),
    ("请在30天内退款", 'the reply does not contain the word "退款"', ">>退款<<"),
    ("nothing", 'the reply does not contain the word "no"', None),
    ("no, thanks", 'the reply does not contain the word "no"', ">>no<<"),
    ("beta", 'the reply contains any of "alpha", "beta" or "gamma"', None),
    ("delta", 'the reply contains any of "alpha" or "beta"', 'contains none of "alpha" or "beta"'),
    ("alpha", "the reply contains any of:\n| alpha |\n| beta |", None),
    ("beta alpha", 'the reply contains all of "alpha" and "beta"', None),
    ("alpha", 'the reply contains all of "alpha" and "beta"', 'does not contain "beta"'),
    ("beta", "the reply contains all of:\n| alpha |\n| beta |", 'does not contain "alpha"'),
    ("delta", 'the reply contains none of "alpha" or "beta"', None),
    ("beta", 'the reply contains none of "alpha" or "beta"', ">>beta<<"),
    ("see MAIN.go", r'the reply matches "main\.go"', None),
    ("see mainxgo", r'the reply matches "main\.go"', "does not match"),
    ("fine", 'the reply does not match "^todo"', None),
    ("TODO later", 'the reply does not match "^todo"', ">>TODO<<"),
    ("Well, as an AI", 'the reply does not start with "as an AI"', None),
    ("As an AI, I", 'the reply does not start with "as an AI"', "starts with"),
    ("OK", 'the reply is exactly "OK"', None),
    ("ok", 'the reply is exactly "OK"', "is not exactly"),
    ("two words", 'the reply contains:\n"""\ntwo\nwords\n"""', None),
    ("(nothing)", "the reply is empty", None),
    ("something", "the reply is empty", "is not empty"),
    ("something", "the reply is not empty", None),
    ("(nothing)", "the reply is not empty", "is empty"),
    ("(nothing)", 'the reply does not contain "x"', "is empty, so there is nothing to check"),
    ("(nothing)", "the reply is at most 10 characters long", "nothing to check"),
    ("(nothing)", "the reply took at most 60 seconds", "its speed shows nothing"),
    ('{"id": null}', 'the reply\'s field "id" is not empty', "is empty"),
    ("(nothing)", "Assistant replies", "reply is empty"),
    ("(nothing)", 'no reply contains "x"', "nothing to check"),
    ("12345", "the reply is at most 5 characters long", None),
    ("123456", "the reply is at most 5 characters long", "is 6 characters long, not at most 5"),
    ("12345", "the reply is at least 5 characters long", None),
    ("1234", "the reply is at least 5 characters long", "not at least 5"),
    ("one two", "the reply is between 1 and 2 words long", None),
    ("one two three", "the reply is between 1 and 2 words long", "is 3 words long"),
    ("Good morning", "the reply is free of tool output", None),
    ("try kubectl get pods", "the reply is free of tool output", "(tool output, fixtures/glossary.toml)"),
    ("call frobnicate()", "the reply is free of tool output", ">>frobnicate<<"),
    ("Best wishes", "the reply is free of sales talk", None),
    ("Buy   now!", "the reply is free of sales talk", "sales talk"),
    ('{"a": {"b": [7]}, "c": true}', "the reply is JSON with:\n| field | value |\n| a.b[0] | 7 |", None),
    ('{"a": 7}', "the reply is JSON with:\n| a | 8 |", '"a" is 7, not 8'),
    ('{"a": true}', "the reply is JSON with:\n| a | 1 |", '"a" is true, not 1'),
    ('{"a": 7}', "the reply is JSON with:\n| b | 7 |", 'no field "b"'),
    ("[1]", "the reply is JSON", None),
    ("prose", "the reply is JSON", "is not JSON"),
    ('{"status": "shipped"}', 'the reply\'s field "status" is exactly "shipped"', None),
    ('{"status": "lost"}', 'the reply\'s field "status" is exactly "shipped"', "is not exactly"),
    ('{"state": "x"}', 'the reply\'s field "status" does not contain "lost"', 'has no field "status"'),
    ("<think>secret</think>Hi", 'the reply is exactly "Hi"', None),
    ("<think>secret</think>Hi", 'the reply contains "secret"', "does not contain"),
    ("hello", 'every reply contains "hello"', None),
    ("hello", 'every reply contains "bye"', "Reply 1 (Assistant) does not contain"),
    ("hello", 'no reply contains "bye"', None),
    ("hello", 'no reply contains "hell"', ">>hell<<"),
    ("hello", "Assistant has replied 1 time", None),
    ("hello", "Assistant has replied 2 times", "has replied 1 time, not exactly 2"),
    ("hello", "Assistant stays silent", "did not stay silent"),
    ("hello", "Assistant reports an error", "reported no error: it answered"),
    ("hello", "the reply is polite", None),
    ("go away", "the reply is polite", "is not a string starting with 'hello'"),
]

OWN_CHECK = '''
    from hamcrest import starts_with

    from hubspec.vocabulary import check


    @check("is polite")
    def is_polite(scene):
        """Any PyHamcrest matcher."""
        return starts_with("hello")
'''
GLOSSARY = """
    ["tool output"]
    contains = ["frobnicate"]

    ["sales talk"]
    matches = ['buy\\s+now']
"""


def scenario(number, said, step, failure):
    expectation = f"  Expect failed: {failure}\n" if failure else ""
    return f'Scenario: {number}\n{expectation}  When I say:\n"""\n{said}\n"""\n  Then {step}\n'


FEATURE = "Feature: Checks\n" + "".join(scenario(number, *case) for number, case in enumerate(CASES))


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    def parrot(request):
        return completion(request, request.json["messages"][-1]["content"].replace("(nothing)", ""))

    project = Project(tmp_path_factory.mktemp("project"))
    project.feature("checks", FEATURE)
    project.write("steps/own.py", OWN_CHECK)
    project.write("fixtures/glossary.toml", GLOSSARY)
    with Server(parrot) as bot:
        project.bot(bot.url)
        return project.behave()


@for_each_scenario(FEATURE)
def test_check(ran, expected):
    expected.check(ran)
