"""A log is read as what happened, in whichever form it was saved, or refused with the cause."""

import json
import tracemalloc
from pathlib import Path

import pytest

from hubspec.conversation import Conventions, Handover, Kind, Sight, ToolCall, ToolState, TurnState
from hubspec.errors import BadInput, Unreadable
from hubspec.recordings import entries, load

RELEASE = Path(__file__).parents[1] / "release"
TOOLS = {Sight.TOOL_CALLS, Sight.TOOL_ARGUMENTS, Sight.TOOL_RESULTS}


def me(content):
    return {"role": "user", "content": content}


def bot(content, **more):
    return {"role": "assistant", "content": content, **more}


def calls(tool, arguments="{}", identifier="c", **more):
    return bot(
        None, tool_calls=[{"id": identifier, "function": {"name": tool, "arguments": arguments}}], **more
    )


def gives(text, identifier="c"):
    return {"role": "tool", "tool_call_id": identifier, "content": text}


CHAT = [me("Un café?"), bot("Voilà.")]
OPENAI = [
    {"role": "system", "content": "Be brief."},
    me("Refund 7"),
    calls("refund", '{"order": 7}'),
    gives("Error: too late"),
    bot("Sorry."),
    me("And 8?"),
    calls("refund", '{"order": 8}'),
    gives("done"),
    bot("Refunded."),
]
ANTHROPIC = {
    "system": [{"type": "text", "text": "Be brief."}],
    "messages": [
        me("Refund 7"),
        bot([{"type": "tool_use", "id": "a", "name": "refund", "input": {"order": 7}}]),
        me([{"type": "tool_result", "tool_use_id": "a", "content": "too late", "is_error": True}]),
        bot([{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "Sorry."}]),
        me([{"type": "text", "text": "And 8?"}]),
        bot([{"type": "tool_use", "id": "b", "name": "refund", "input": {"order": 8}}]),
        me([{"type": "tool_result", "tool_use_id": "b", "content": [{"type": "text", "text": "done"}]}]),
        bot("Refunded."),
    ],
}
RESPONSES = [
    {"role": "developer", "content": "Be brief."},
    me([{"type": "input_text", "text": "Refund 7"}]),
    {"type": "function_call", "call_id": "a", "name": "refund", "arguments": '{"order": 7}'},
    {"type": "function_call_output", "call_id": "a", "output": "Error: too late"},
    bot([{"type": "output_text", "text": "Sorry."}]),
    me("And 8?"),
    {"type": "function_call", "call_id": "b", "name": "refund", "arguments": '{"order": 8}'},
    {"type": "function_call_output", "call_id": "b", "output": "done"},
    bot("Refunded."),
]


@pytest.fixture
def log(tmp_path):
    def write(*items, encoding="utf-8"):
        lines = (each if isinstance(each, str) else json.dumps(each, ensure_ascii=False) for each in items)
        (tmp_path / "log.jsonl").write_bytes("\n".join(lines).encode(encoding))
        return entries(tmp_path / "log.jsonl")

    return write


def read(entry, **conventions):
    return load(entry, Conventions(**conventions))


def texts(entry):
    return [each.text for each in read(entry).messages]


@pytest.mark.parametrize("item", [OPENAI, ANTHROPIC, RESPONSES], ids=["openai", "anthropic", "responses"])
def test_each_form_gives_the_same_conversation(log, item):
    transcript = read(*log(item))
    said = [(each.turn, each.speaker, each.text) for each in transcript.messages]
    assert said == [
        (1, "Me", "Refund 7"),
        (1, "Assistant", "Sorry."),
        (2, "Me", "And 8?"),
        (2, "Assistant", "Refunded."),
    ]
    assert [each.reply_to for each in transcript.messages[1::2]] == [
        each.id for each in transcript.messages[::2]
    ]
    first, second = (each for each in transcript.events if isinstance(each, ToolCall))
    assert (first.turn, first.arguments, first.state) == (1, {"order": 7}, ToolState.FAILED)
    assert (second.turn, second.result, second.state) == (2, "done", ToolState.SUCCEEDED)
    assert first.id != second.id
    assert first.seconds is None
    assert [turn.state for turn in transcript.turns] == [TurnState.DONE] * 2
    assert sorted(transcript.events, key=lambda each: each.at) == transcript.events
    assert (transcript.system, transcript.tools) == ("Be brief.", ["refund"])
    assert set(transcript.sights) == {Sight.MESSAGES, Sight.SYSTEM_PROMPT, *TOOLS}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("{0}\r\n\r\n{0}\r\n", ["line 1", "line 3"]),
        ("[{0},{0}]", ["item 1", "item 2"]),
        ('[\n {{"messages": {0}}},\n {{"id": 7, "messages": {0}}}\n]\n', ["item 1", "7"]),
        ('{{\n "id": "a",\n "messages": {0}\n}}\n{{\n "id": "a",\n "messages": {0}\n}}', ["a", "a (line 5)"]),
        ("{0}", ["line 1"]),
        ("{1}", ["line 1"]),
    ],
)
def test_every_layout_of_a_file(log, text, names, encoding):
    forms = (json.dumps(CHAT, ensure_ascii=False, indent=indent) for indent in (None, 2))
    found = log(text.format(*forms), encoding=encoding)
    assert [each.name for each in found] == names
    assert [texts(each) for each in found] == [["Un café?", "Voilà."]] * len(names)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('[{"role": "user", "content": "Hel', "not valid JSON"),
        ('{"messages": [', "not valid JSON"),
        ("INFO started", "not valid JSON"),
        ('{\n  "messages": [\n    oops\n  ]\n}', "not valid JSON"),
        ("[" * 200_000, "nested more than"),
        ([], "Nobody says anything"),
        ({"traj": CHAT}, 'This has "traj"'),
        ({"messages": [me("Hi")], "response": "A refund"}, 'It has "response" beside'),
        ({"messages": CHAT, "response": bot("A refund")}, 'It has "response" beside'),
        ({"messages": [me("Hi")], "output": [bot("A refund")]}, 'It has "output" beside'),
        (me("Hi"), "This is one message"),
        ([me("Hi"), {"role": "bot", "content": "Hi"}], 'Message 2: Its "role" should be'),
        ([{"speaker": "user", "said": "Hi"}], 'Message 1: Its "role" should be'),
        ([me("Hi"), bot([{"type": "card", "title": "Hi"}])], 'a part of the type "card"'),
        ([me("Hi"), bot([{"type": "text", "text": {"value": "Hi"}}])], "A part with words"),
        ([me("Hi"), bot("", toolCalls=[{"name": "refund"}])], 'It has "toolCalls"'),
        ([me("Hi"), {"role": "assistant", "body": "Hi"}], 'It has no "content"'),
        ([me("Hi"), gives("done")], "follows no call"),
    ],
    ids=lambda each: each[:20] if isinstance(each, str) else "",
)
def test_a_bad_line_is_named_and_the_others_go_on(log, line, cause):
    for place, items in enumerate([(line, CHAT, CHAT), (CHAT, line, CHAT)]):
        found = log(*items)
        with pytest.raises(Unreadable, match=f"log.jsonl line {place + 1}.*{cause}"):
            read(found.pop(place))
        assert list(map(texts, found)) == [["Un café?", "Voilà."]] * 2


def test_a_list_that_is_cut_off_says_so(log):
    good, cut = log(json.dumps([CHAT, CHAT, CHAT])[:-120])
    assert texts(good)
    with pytest.raises(Unreadable, match=r"item 2.* cut off.* the rest of the list"):
        read(cut)


@pytest.mark.parametrize("text", ["", " \n", "[]"])
def test_an_empty_file_is_refused(log, text):
    with pytest.raises(BadInput, match="holds no conversation"):
        log(text)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(BadInput, match="No such file"):
        entries(tmp_path / "gone.jsonl")


def test_a_long_list_is_never_held_in_memory(tmp_path):
    path = tmp_path / "log.json"
    path.write_text(
        json.dumps([[me("é" * 20_000), bot(str(n))] for n in range(500)], ensure_ascii=False), "utf-8"
    )
    tracemalloc.start()
    found = entries(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < path.stat().st_size / 5
    assert [texts(each)[1] for each in found] == list(map(str, range(500)))


def test_sights_are_only_what_the_log_shows(log):
    def sights(*items):
        return set(read(log(*items)[0]).sights) - {Sight.MESSAGES}

    assert sights(CHAT) == set()
    assert sights(CHAT, OPENAI) == sights({"messages": CHAT, "tools": ["refund"]}) == TOOLS
    assert sights([me("Hi"), calls("refund"), bot("Done.")], OPENAI) == TOOLS - {Sight.TOOL_RESULTS}
    assert sights([me("Hi"), calls("refund", "{'order': 7}"), gives("done")]) == TOOLS - {
        Sight.TOOL_ARGUMENTS
    }


def test_a_team_hands_over_as_it_does_live(log):
    talk = [me("Hi"), calls("transfer_to_billing", name="Triage"), gives("ok"), bot("Hello.", name="billing")]
    transcript = read(*log(talk), agents=["Triage", "Billing"])
    _, handover, reply = transcript.events
    assert isinstance(handover, Handover)
    assert (handover.agent, handover.to, reply.speaker) == ("Triage", "Billing", "Billing")
    assert {Sight.AGENTS, Sight.HANDOVERS} <= set(transcript.sights)
    assert transcript.tools == []


def test_the_profile_says_what_a_failed_result_is(log):
    (entry,) = log([me("Hi"), calls("refund"), gives({"code": 409})])
    assert read(entry).events[1].state is ToolState.SUCCEEDED
    assert read(entry, tool_error='"code": 4').events[1].state is ToolState.FAILED


def test_a_call_among_langchains_extras_counts_once(log):
    extras = {"additional_kwargs": {"tool_calls": calls("refund")["tool_calls"]}}
    for entry in log([me("Hi"), bot("Done", **extras)], [me("Hi"), calls("refund", **extras)]):
        assert [each.name for each in read(entry).events if isinstance(each, ToolCall)] == ["refund"]


def test_an_error_on_a_message_is_reported_and_cuts_it_off(log):
    _, begun, error = read(*log([me("Hi"), bot("You get a", error={"message": "timeout"})])).messages
    assert (begun.whole, error.kind) == (False, Kind.ERROR)
    assert "timeout" in error.text


def test_refusals_files_and_cut_replies_are_kept(log):
    picture = {"type": "image_url", "image_url": {"url": "data:"}}
    talk = [me([picture]), bot(None, refusal="No."), bot("<think>Hm</think>Well", finish_reason="length")]
    mine, refusal, cut = read(*log(talk)).messages
    assert (mine.attachments, refusal.text) == (("image_url",), "No.")
    assert (cut.text, cut.thinking, cut.whole) == ("Well", "Hm", False)


@pytest.mark.parametrize(
    ("item", "is_whole"),
    [
        ([me("Hi"), bot("Well", status="incomplete")], False),
        ([me("Hi"), bot("Well", status="in_progress")], False),
        ([me("Hi"), bot("Well", finish_reason="content_filter")], False),
        ([me("Hi"), bot("Well", done_reason="length")], False),
        ([me("Hi"), bot("Well", response_metadata={"stop_reason": "max_tokens"})], False),
        ({"messages": CHAT, "finish_reason": "length"}, False),
        ({"messages": CHAT, "incomplete_details": {"reason": "max_output_tokens"}}, False),
        ([me("Hi"), bot("Well", status="completed", incomplete_details=None)], True),
        ({"messages": CHAT, "status": "in_progress", "response": "Voilà.", "answer": "Oui"}, True),
    ],
)
def test_any_mark_of_being_cut_off_counts(log, item, is_whole):
    assert read(*log(item)).messages[-1].whole is is_whole


def test_a_run_of_the_release_is_a_recording():
    found = entries(RELEASE / "run")
    assert len({each.name for each in found}) == len(found) > 1
    assert any(message.is_reply for each in found for message in read(each).messages)
