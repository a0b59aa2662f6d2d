import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hubspec.conversation import ToolCall
from hubspec.errors import Unreadable
from hubspec.net.streams import ServerEvent, read_ndjson, read_sse
from hubspec.protocols import ollama, openai

quick = settings(derandomize=True, max_examples=40, deadline=None, database=None)
texts = st.text("a :é😀\u2028\x85\n", max_size=12)
sizes = st.integers(1, 9)
line_ends = st.sampled_from(["\n", "\r\n", "\r"])


def cut(whole, size):
    return [whole[start : start + size] for start in range(0, len(whole), size)]


def sse(*pieces, end="data: [DONE]\n\n"):
    return ("".join(f"data: {json.dumps(piece, ensure_ascii=False)}\n\n" for piece in pieces) + end).encode()


def delta(finish_reason=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish_reason}]}


def call(name=None, arguments=None, **more):
    return delta(tool_calls=[{"function": {"name": name, "arguments": arguments}, **more}])


@quick
@given(st.lists(texts, max_size=4), line_ends, st.booleans(), st.sampled_from(["", "\ufeff"]), sizes)
def test_events_survive_any_spelling_and_any_cuts(datas, end, spaced, mark, size):
    def field(line):
        return f"data:{' ' if spaced or line.startswith(' ') else ''}{line}{end}"

    stream = "".join(
        "".join(map(field, data.split("\n"))) + f": comment{end}id: 1{end}{end}" for data in datas
    )
    assert list(read_sse(cut((mark + stream).encode(), size))) == [ServerEvent(data) for data in datas]


@quick
@given(st.lists(texts, max_size=4), line_ends, sizes)
def test_json_lines_survive_any_cuts(values, end, size):
    stream = end.join(json.dumps(value, ensure_ascii=False) for value in values)
    assert list(read_ndjson(cut(stream.encode(), size))) == values


@quick
@given(texts, texts, texts, sizes)
def test_parallel_tool_calls_in_pieces_are_put_together(text, one, other, size):
    halves = [cut(json.dumps({"q": value}), size) for value in (one, other)]
    pieces = sorted((place, index, piece) for index in (0, 1) for place, piece in enumerate(halves[index]))
    stream = sse(
        delta(content=None),
        *(delta(content=piece) for piece in cut(text, size)),
        call("first", "", index=0, id="a"),
        call("second", index=1, id="b"),
        *(call(None, piece, index=index) for _, index, piece in pieces),
        {"choices": [], "usage": {}},
    )
    said = openai.read_stream(cut(stream, size))
    assert (said.text, said.tool_calls) == (
        text,
        (ToolCall("first", {"q": one}), ToolCall("second", {"q": other})),
    )


@quick
@given(st.data())
def test_a_stream_cut_short_is_never_an_answer(data):
    lines = b'{"message":{"content":"Hi"},"done":false}\n{"message":{"content":"!"},"done":true}'
    for wire, stream in ((openai, sse(delta(content="Hi"), end="data: [DONE]")), (ollama, lines)):
        assert wire.read_stream([stream]).text.startswith("Hi")
        with pytest.raises(Unreadable):
            wire.read_stream([stream[: data.draw(st.integers(0, len(stream) - 1))]])


def test_calls_that_share_an_index_are_told_apart_by_id():
    stream = sse(call("a", "{}", index=0, id="1"), call("b", {"x": 1}, index=0, id="2"))
    assert openai.read_stream([stream]).tool_calls == (ToolCall("a"), ToolCall("b", {"x": 1}))


def test_a_finish_reason_ends_a_stream_too():
    assert openai.read_stream([sse(delta("stop", content="Hi"), end="")]).text == "Hi"


@pytest.mark.parametrize(
    ("message", "text", "thinking"),
    [
        ({"content": None}, "", ""),
        ({"content": [{"type": "text", "text": "a"}, {"type": "image_url"}, {"text": "b"}]}, "ab", ""),
        ({"content": "Hi", "reasoning_content": "hm"}, "Hi", "hm"),
        ({"content": "<think>hm</think>\nHi"}, "Hi", "hm"),
        ({"content": None, "refusal": "No."}, "No.", ""),
    ],
)
def test_what_the_user_would_see(message, text, thinking):
    whole = openai.read_completion({"choices": [{"message": message}]})
    for said in (whole, openai.read_stream([sse(delta(**message))])):
        assert (said.text, said.thinking) == (text, thinking)


@pytest.mark.parametrize(
    ("wire", "stream", "words"),
    [
        (openai, sse(delta(content="Hi"), {"error": {"message": "overloaded"}}), "overloaded"),
        (openai, b"event: error\ndata: out of memory\n\n", "out of memory"),
        (openai, sse(call("f", '{"a":', index=0)), 'arguments of the tool "f"'),
        (openai, sse({"text": "Hi"}), "chat completion chunks"),
        (openai, b"data: <html>\n\n", "should hold JSON"),
        (ollama, b'{"message":{"content":"Hi"}}\n{"error":"model crashed"}\n', "model crashed"),
        (ollama, b'{"message":{"content":7},"done":true}\n', "should be text"),
    ],
)
def test_a_bad_stream_says_why(wire, stream, words):
    with pytest.raises(Unreadable, match=words):
        wire.read_stream([stream])


@pytest.mark.parametrize(
    "body", [None, [], {}, {"choices": []}, {"choices": [{"text": "Hi"}]}, {"error": "no"}]
)
def test_other_json_is_no_completion(body):
    for wire in (openai, ollama):
        with pytest.raises(Unreadable):
            wire.read_completion(body)


def test_real_servers_are_understood(captures):
    def read(source, name):
        wire, body = ollama if "native" in source else openai, captures[source, name]["body"]
        return (
            wire.read_stream([body.encode()]) if "stream" in name else wire.read_completion(json.loads(body))
        )

    for source, streamed in (
        ("ollama-native", "chat_stream_is_default"),
        ("ollama-openai", "chat_stream_usage"),
        ("llamacpp-openai", "chat_stream_usage"),
    ):
        assert read(source, "chat").text == read(source, streamed).text == "The capital of France is Paris."
    for source, name in (("ollama-native", "chat_tools"), ("ollama-openai", "tools")):
        weather = (ToolCall("get_weather", {"city": "Paris"}),)
        assert read(source, name).tool_calls == read(source, f"{name}_stream").tool_calls == weather
