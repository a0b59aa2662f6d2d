"""What a scenario can tell the stand-in, and learn from it."""

import threading
import time

import pytest

from harness import wait_until
from hubspec.errors import BadInput, Unreachable
from hubspec.net.http import NeverSent, TimedOut


def test_a_queue_repeats_its_last_and_can_be_extended(model):
    scenario = model.begin()
    scenario.answer(["one", "two"])
    assert [model.ask("hi") for _ in range(3)] == ["one", "two", "two"]
    scenario.answer(["three"])
    assert [model.ask("hi") for _ in range(2)] == ["three", "three"]


def test_the_more_specific_queue_wins(model, prompts):
    scenario = model.begin()
    scenario.answer(["both"], agent="ann", stage="planning")
    scenario.answer(["agent"], agent="Ann")
    scenario.answer(["stage"], stage="planning")
    scenario.answer(["any"])
    asked = [
        prompts.planning("Ann"),
        prompts.chat("Ann", "hi"),
        prompts.planning("Bob"),
        prompts.chat("Bob", "hi"),
    ]
    assert list(map(model.ask, asked)) == ["both", "agent", "stage", "any"]


def test_texts_are_literal_but_for_two_names(model, prompts):
    model.begin().answer([r'{agent} asks {others}: {"a": {{ b }}} \1 {goal}'])
    reply = model.ask(prompts.planning("Bob", team=("Ann", "Bob", "Cy")))
    assert reply == r'Bob asks @Ann and @Cy: {"a": {{ b }}} \1 {goal}'


def test_a_background_call_takes_only_what_names_its_stage(model, prompts):
    scenario = model.begin()
    scenario.answer(["one", "two"])
    assert model.ask(prompts.summary) == "- The user said: hello."
    scenario.answer(["a summary"], stage="summary")
    assert [model.ask(prompts.summary), model.ask("hi")] == ["a summary", "one"]
    assert [call.background for call in scenario.calls] == [True, True, False]


def test_a_tool_call_does_not_repeat(model):
    model.begin().call_tool("look", {}, agent="Assistant")
    assert [len(model.complete("hi").tool_calls) for _ in range(2)] == [1, 0]


def test_failing_starts_at_once_and_ends_with_the_next_answer(model):
    scenario = model.begin()
    scenario.answer(["never heard"])
    scenario.fail()
    assert [model.send("hi").status for _ in range(2)] == [500, 500]
    scenario.answer(["back"])
    assert model.ask("hi") == "back"
    assert (scenario.calls[0].reply, scenario.calls[0].error[:8]) == (None, "HTTP 500")
    scenario.raise_problems()


def test_a_misspelt_stage_is_refused(model):
    with pytest.raises(BadInput, match='Did you mean "planning"'):
        model.begin().answer(["x"], stage="planing")


def test_a_call_is_recorded_and_announced(model, prompts):
    active = threading.Event()
    scenario = model.begin(on_activity=active.set)
    reply = model.ask(prompts.chat("Ann", "What is Go?"), tools=[{"function": {"name": "read_file"}}])
    (call,) = scenario.calls
    assert (call.agent, call.stage, call.model, call.tools) == ("Ann", "chat", "asked-for", ("read_file",))
    assert (call.prompt[-1].text, call.reply, active.is_set()) == ("Me says: What is Go?", reply, True)


def test_a_late_call_does_not_count_for_the_next_scenario(model, prompts):
    earlier = model.begin()
    earlier.own("user-1")
    earlier.own("81a7910d-0000-4000-8000-000000000000")
    earlier.end()
    scenario = model.begin()
    scenario.own("user-12")
    scenario.answer(["one", "two", "three"])
    assert "Go" in model.ask(prompts.chat("Ann", "What is Go?", user="user-1"))
    assert "81a7910d" in model.ask("Collaboration `81a7910d`")
    assert scenario.calls == earlier.calls == []
    assert [model.ask(text) for text in ("user-12 asks", "user-12 quotes user-1", "hi")] == [
        "one",
        "two",
        "three",
    ]


def test_a_delayed_call_is_in_flight_but_a_hanging_one_is_not(model, prompts):
    scenario = model.begin()
    scenario.hang(agent="Ann")
    scenario.answer(["slow"], agent="Bob", delay=600)
    waiting = [model.send_later(prompts.chat(agent, "hi")) for agent in ("Ann", "Bob")]
    wait_until(lambda: len(scenario.calls) == 2 and scenario.in_flight == 1)
    assert not any(call.done() for call in waiting)
    scenario.end()
    assert [call.result().status for call in waiting] == [410, 410]
    assert [call.reply for call in scenario.calls] == [None, None]


@pytest.mark.parametrize("lined_up", [[], ["quick"]])
def test_the_profiles_delay_holds_back_the_scripts_answers_and_the_scenarios(start, lined_up):
    model = start('[[rules]]\nreply = "quick"', delay=600)
    model.begin().answer(lined_up)
    with pytest.raises(TimedOut):
        model.send("hi", timeout=0.3)


def test_calls_that_come_together_spend_the_profiles_delay_one_after_another(start):
    model = start('[[rules]]\nreply = "quick"', delay=0.1)
    model.begin()
    began = time.monotonic()
    assert all(call.result().ok for call in [model.send_later("hi") for _ in range(3)])
    assert time.monotonic() - began >= 0.29  # a slow machine can only add to it


def test_a_call_that_the_target_gives_up_on_is_no_longer_in_flight(model):
    scenario = model.begin()
    scenario.answer(["slow"], delay=600)
    with pytest.raises(TimedOut):
        model.send("hi", timeout=0.3)
    wait_until(lambda: scenario.calls and scenario.in_flight == 0)


def test_stopping_ends_hanging_calls_and_the_thread(start):
    threads = set(threading.enumerate())
    model = start("[[rules]]\nhang = true")
    (thread,) = set(threading.enumerate()) - threads
    scenario = model.begin()
    waiting = model.send_later("hi")
    wait_until(lambda: scenario.calls)
    model.standin.stop()
    assert isinstance(waiting.exception(), Unreachable) or waiting.result().status == 410
    assert not thread.is_alive()
    with pytest.raises(NeverSent):
        model.send("hi")
