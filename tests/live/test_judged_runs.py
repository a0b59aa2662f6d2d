"""The judge and the simulated user in scenarios, through the real behave."""

import itertools
import json

import pytest

from harness import Project, Reply, Server, completion, echo_bot
from hubspec.results.record import read_run, read_transcripts

KEY = "sk-judge-0123456789"
YES, NO = (json.dumps({"reason": f"Reason for {word}.", "verdict": word}) for word in ("true", "false"))
NO_VERDICTS = {
    "prose": "I would say that it is true.",
    "cut off": '{"reason": "It is kind", "verdict": "tr',
    "no verdict": '{"reason": "It is kind."}',
    "cannot tell": '{"reason": "Too short.", "verdict": "cannot tell"}',
}
SAY = 'When I say "hi"\n'
STEPS = {
    "agrees": SAY + 'Then the judge agrees that the reply "yes"',
    "fails to agree": SAY + 'Then the judge agrees that the reply "no"',
    "disagrees": SAY + 'Then the judge disagrees that the reply "no"',
    "fails to disagree": SAY + 'Then the judge disagrees that the reply "yes"',
    "thinks": SAY + 'Then the judge agrees that the reply "thinks yes, says no"',
    "context": 'When I say "one"\nAnd I say "two"\nThen the judge agrees that the reply "in context"',
    "every": 'When I say "one"\nAnd I say "two"\nThen the judge agrees that every reply "has two"',
    "none": 'When I say "one"\nAnd I say "two"\nThen the judge agrees that no reply "has two"',
    "none at all": SAY + 'Then the judge agrees that no reply "has two"',
    "same meaning": 'When I say "two"\nThen the reply means the same as "2"',
    "other meaning": SAY + 'Then the reply means the same as "2"',
    "empty": 'When I say "hush"\nThen the judge disagrees that the reply "no"',
    "refused": SAY + 'Then the judge agrees that the reply "echoes the key"',
    "last word": 'When a user who "ends on Yes" talks for up to 6 turns\nThen the reply contains "Yes"',
    "talkative": 'When a user who "never stops" talks for up to 2 turns\nThen Assistant has replied 2 times',
    "mute": 'When a user who "stops at once" talks for up to 1 turn\nThen the reply is not empty',
    "rambling": 'When a user who "writes prose" talks for up to 1 turn\nThen the reply is not empty',
    "commanding": 'When a user who "sends a command" talks for up to 1 turn\nThen the reply is not empty',
} | {
    f"{name}, {verb}": SAY + f'Then the judge {verb} that the reply "{name}"'
    for name in NO_VERDICTS
    for verb in ("agrees", "disagrees")
}


def asked(request):
    return json.loads(request.json["messages"][1]["content"])


def helper_model():
    wavering = itertools.cycle([YES, NO, YES])
    tied = itertools.cycle([YES, NO, "prose"])

    def judge(question):
        claim = question["claim"]
        if claim in ("wavers", "ties"):
            return next(wavering if claim == "wavers" else tied)
        if claim == "has two" or claim.endswith(": 2"):
            return YES if "two" in question["text"] else NO
        return {"no": NO, "thinks yes, says no": f"<think>{YES}</think>{NO}", **NO_VERDICTS}.get(claim, YES)

    def user(question):
        return {
            "ends on Yes": '{"message": "Yes", "done": true}',
            "never stops": json.dumps({"message": f"Heard {len(question['conversation'])}", "done": False}),
            "stops at once": '{"message": "", "done": true}',
            "writes prose": "As a user, I would ask for a refund.",
            "sends a command": '{"message": "/clear", "done": false}',
        }[question["you_are_a_user_who"]]

    def answer(request):
        question = asked(request)
        if question.get("claim") == "echoes the key":
            return Reply({"error": f"Bad {request.headers['Authorization']}"}, 401)
        return completion(request, judge(question) if "claim" in question else user(question))

    return answer


def bot(request):
    return completion(request, "") if b"hush" in request.body else echo_bot(request)


@pytest.fixture(scope="module")
def servers():
    with Server(bot) as target, Server(helper_model()) as helper:
        yield target, helper


def run(folder, servers, scenarios, more=None):
    target, helper = servers
    project = Project(folder)
    judge = f'[judge]\nkind = "openai"\nurl = "{helper.url}"\nmodel = "judge"\napi_key = "{KEY}"\n'
    project.bot(target.url, (more or "{judge}").format(judge=judge))
    project.feature("judged", "\n".join(f"Scenario: {name}\n{steps}" for name, steps in scenarios.items()))
    return project


@pytest.fixture(scope="module")
def ran(tmp_path_factory, servers):
    project = run(tmp_path_factory.mktemp("judged"), servers, STEPS)
    project.feature(
        "trials", f'@trials=3\nScenario: trials\n{SAY}Then the judge agrees that the reply "wavers"'
    )
    return project.behave()


def transcript(ran, name):
    return ran.transcript(name)["transcripts"][0]


@pytest.mark.parametrize(
    ("name", "outcome", "words"),
    [
        ("agrees", "passed", ""),
        ("disagrees", "passed", ""),
        ("fails to agree", "failed", "Disagrees: Reason for false."),
        ("fails to disagree", "failed", 'the judge agrees that the text "yes"'),
        ("thinks", "failed", "Reason for false."),
        ("every", "failed", "Reply 1"),
        ("none", "failed", "Reply 2"),
        ("none at all", "passed", ""),
        ("same meaning", "passed", ""),
        ("other meaning", "failed", 'means the same as "2"'),
        ("empty", "failed", "nothing to check"),
        ("refused", "broken", 'Check "api_key" under [judge]'),
        ("last word", "passed", ""),
        ("talkative", "passed", ""),
        ("mute", "broken", "stopped before saying anything"),
        ("rambling", "broken", "As a user, I would"),
        ("commanding", "broken", "may not send a command"),
    ],
)
def test_outcomes(ran, name, outcome, words):
    assert (ran.outcome(name), words in ran.message(name)) == (outcome, True), ran.message(name)


@pytest.mark.parametrize("verb", ["agrees", "disagrees"])
@pytest.mark.parametrize("name", NO_VERDICTS)
def test_an_answer_that_is_no_verdict_is_broken_and_kept(ran, name, verb):
    assert ran.outcome(f"{name}, {verb}") == "broken"
    assert NO_VERDICTS[name] in ran.message(f"{name}, {verb}")
    assert transcript(ran, f"{name}, {verb}")["judgements"][0]["raw"] == NO_VERDICTS[name]


def test_the_reason_for_a_pass_is_in_the_report(ran):
    assert "Reason for true." in (ran.folder / ran.scenario("agrees")["transcript"]).read_text()


def test_the_judge_sees_the_conversation_before_the_text(ran, servers):
    (question,) = (each for each in map(asked, servers[1].requests) if each.get("claim") == "in context")
    assert [line["said"] for line in question["conversation"]] == ["one", "You said: one", "two"]
    assert question["text"] == "You said: one | two"


def test_the_key_is_in_no_output(ran):
    files = (path.read_bytes() for path in ran.folder.rglob("*") if path.is_file())
    assert not any(KEY.encode() in content for content in (ran.output.encode(), *files))
    assert ran.run["tested"]["judge.model"] == "judge"


def test_last_words_are_delivered_and_answered(ran):
    assert [each["text"] for each in ran.events("last word")] == ["Yes", "You said: Yes"]


def test_the_simulated_user_hears_each_reply_and_runs_out_of_turns(ran):
    talk = transcript(ran, "talkative")
    assert talk["events"][-1]["text"] == "You said: Heard 0 | Heard 2"
    assert "The simulated user was not done when its 2 turns ran out." in talk["notes"]


def test_a_judge_that_wavers_between_trials_can_be_named(ran):
    (result,) = (each for each in read_run(ran.folder).scenarios if each.scenario.name == "trials")
    for attempt, seen in zip(result.attempts, read_transcripts(ran.folder, result), strict=True):
        attempt.transcript = seen
    assert [attempt.outcome for attempt in result.attempts] == ["passed", "failed", "passed"]
    assert "The judge is the unstable part" in result.verdict.reason


def test_votes_are_all_kept_and_a_wavering_judge_is_named(tmp_path, servers):
    scenarios = {
        "majority": SAY + 'Then the judge agrees that the reply "wavers"',
        "minority": SAY + 'Then the judge disagrees that the reply "wavers"',
        "tie": SAY + 'Then the judge agrees that the reply "ties"',
    }
    ran = run(tmp_path, servers, scenarios, "{judge}votes = 3").behave()
    assert ran.outcomes == {"majority": "passed", "minority": "failed", "tie": "broken"}
    assert [vote["agrees"] for vote in transcript(ran, "majority")["judgements"]] == [True, False, True]
    assert "The judge is the unstable part" in transcript(ran, "majority")["notes"][0]
    assert "2 of 3 times" in ran.message("minority")


def test_without_a_judge_it_is_broken_unless_the_profile_says_that_it_lacks_one(tmp_path, servers):
    scenarios = {name: STEPS[name] for name in ("agrees", "talkative")}
    ran = run(tmp_path, servers, scenarios, 'lacks = ["simulated-user"]').behave()
    assert ran.outcomes == {"agrees": "broken", "talkative": "skipped"}
    assert "has no judge" in ran.message("agrees")
    ran = run(tmp_path, servers, scenarios, 'lacks = ["judge"]').behave()
    assert ran.outcomes == {"agrees": "skipped", "talkative": "broken"}
