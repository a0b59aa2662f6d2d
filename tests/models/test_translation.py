"""Each vendor's client with a real model of each kind behind the stand-in: live, recorded and replayed."""

import json

import pytest

from harness import Reply, Server
from harness.vendors import ASKED, DONE, REFUNDS, SPOKEN, SYSTEM, Place, ids_in
from hubspec.conversation import Tokens
from hubspec.errors import Broken, Unreadable
from hubspec.protocols import anthropic, gemini, responses

SIGNATURE = "c2lnbmVk"
COUNTS = Tokens(37, 11)
ARGUMENTS = {f"real_{call.arguments['order']}": call.arguments for call in REFUNDS}


# These mocks use none of our writers, so that our readers are not tested against them.
# Each gives its answer as one body and as a stream's events: two signed calls, or else `text`.


def chat(text):
    calls = [
        {
            "index": index,
            "id": key,
            "type": "function",
            "function": {"name": "refund", "arguments": json.dumps(value)},
        }
        for index, (key, value) in enumerate(ARGUMENTS.items())
    ]
    calls[0]["extra_content"] = {"google": {"thought_signature": SIGNATURE}}
    message = {"role": "assistant", "content": text} | ({} if text else {"tool_calls": calls})
    usage = {"usage": {"prompt_tokens": 37, "completion_tokens": 11}}
    choice = {"index": 0, "finish_reason": "stop"}
    return {"choices": [choice | {"message": message}]} | usage, [
        {"choices": [choice | {"delta": message}]} | usage
    ]


def response(text):
    thought = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": SIGNATURE}
    calls = [
        {
            "type": "function_call",
            "id": f"fc_{key}",
            "call_id": key,
            "name": "refund",
            "arguments": json.dumps(value),
        }
        for key, value in ARGUMENTS.items()
    ]
    words = {
        "type": "message",
        "id": "msg_1",
        "role": "assistant",
        "content": [{"type": "output_text", "text": text}],
    }
    body = {"id": "resp_real", "status": "completed", "output": [words] if text else [thought, *calls]}
    body |= {"error": None, "usage": {"input_tokens": 37, "output_tokens": 11}}
    return body, [
        {"type": "response.created", "response": {}},
        {"type": "response.completed", "response": body},
    ]


def message(text):
    def block(start, *deltas):
        index = len(blocks)
        blocks.append(start)
        events.append({"type": "content_block_start", "index": index, "content_block": start})
        events.extend({"type": "content_block_delta", "index": index, "delta": each} for each in deltas)
        events.append({"type": "content_block_stop", "index": index})

    usage = {"input_tokens": 7, "cache_read_input_tokens": 30, "output_tokens": 1}
    head = {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": "real",
        "content": [],
        "usage": usage,
    }
    blocks, events = [], [{"type": "message_start", "message": head}, {"type": "ping"}]
    if text:
        content = [{"type": "text", "text": text}]
        block({"type": "text", "text": ""}, *({"type": "text_delta", "text": each} for each in text))
    else:
        content = [{"type": "thinking", "thinking": "Hm.", "signature": SIGNATURE}]
        signed = {"type": "signature_delta", "signature": SIGNATURE}
        block({"type": "thinking", "thinking": ""}, {"type": "thinking_delta", "thinking": "Hm."}, signed)
        for key, value in ARGUMENTS.items():
            content.append({"type": "tool_use", "id": key, "name": "refund", "input": value})
            pieces = ({"type": "input_json_delta", "partial_json": each} for each in json.dumps(value))
            block(content[-1] | {"input": {}}, *pieces)
    end = {"stop_reason": "end_turn" if text else "tool_use", "stop_sequence": None}
    events += [
        {"type": "message_delta", "delta": end, "usage": {"output_tokens": 11}},
        {"type": "message_stop"},
    ]
    return head | end | {"content": content, "usage": usage | {"output_tokens": 11}}, events


def content(text):
    def candidates(parts, **more):
        return {"candidates": [{"content": {"role": "model", "parts": parts}, **more}]}

    calls = [{"functionCall": {"name": "refund", "args": value}} for value in ARGUMENTS.values()]
    calls[0]["thoughtSignature"] = SIGNATURE
    first, *rest = [{"text": text[:5]}, {"text": text[5:]}] if text else calls
    counts = {
        "promptTokenCount": 37,
        "candidatesTokenCount": 8,
        "thoughtsTokenCount": 3,
        "totalTokenCount": 48,
    }
    usage = {"usageMetadata": counts}
    events = [candidates([first]), candidates(rest, finishReason="STOP") | usage]
    return candidates([first, *rest], finishReason="STOP") | usage, events


MOCKS = {"openai": chat, "responses": response, "anthropic": message, "gemini": content}


def sse(events):
    return "".join(f"data: {json.dumps(event)}\n\n" for event in events)


def real_model(kind, text=None):
    """Without `text`, it asks for two refunds, and says DONE once it has their results."""

    def answer(request):
        body, events = MOCKS[kind](text or (DONE if b"paid 8" in request.body else ""))
        return Reply(sse(events)) if request.json.get("stream") or "alt=sse" in request.path else body

    return Server(answer)


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("kind", SPOKEN)
@pytest.mark.parametrize("name", SPOKEN)
def test_a_tool_loop_is_recorded_and_replayed(start, connect, name, kind, stream):
    with real_model(kind) as real:
        for mode in ("record", "replay"):
            model = start(mode=mode, kind=kind, url=real.url)
            scenario = model.begin()
            text, ids, tokens = connect(name, model).loop(stream)
            first, last = scenario.calls
            assert (text, tokens, last.tokens, first.tool_calls) == (DONE, COUNTS, COUNTS, REFUNDS)
            assert ids == ids_in(scenario) == [entry.result_of.id for entry in last.prompt[-2:]]
            assert mode == "replay" or kind == "gemini" or ids == list(ARGUMENTS)
            assert scenario.notes == []
            scenario.end()
    opening, closing = (request.body.decode() for request in real.requests)
    assert all(words in opening for words in (SYSTEM, ASKED, '"refund"', '"integer"'))
    if name == kind == "responses":
        assert json.loads(closing)["previous_response_id"] == "resp_real"
    elif name == kind == "anthropic":  # its client's tool loop continues a thread
        assert json.loads(closing)["thread"]["previous_message_id"] == "msg_1"
    else:
        assert closing.count(SIGNATURE) == 1


@pytest.mark.parametrize(
    ("kind", "url", "path", "header", "limit"),
    [
        ("responses", "", "/v1/responses", "authorization", {"max_output_tokens": 50}),
        ("anthropic", "/v1", "/v1/messages", "x-api-key", {"max_tokens": 50}),
        (
            "gemini",
            "",
            "/v1beta/models/real:generateContent",
            "x-goog-api-key",
            {"generationConfig": {"maxOutputTokens": 50}},
        ),
        (
            "azure",
            "/openai/deployments/d?api-version=1",
            "/openai/deployments/d/chat/completions?api-version=1",
            "api-key",
            {"max_tokens": 50},
        ),
    ],
)
def test_the_profiles_address_key_and_options_are_used(start, kind, url, path, header, limit):
    with real_model("openai" if kind == "azure" else kind, "Hello there.") as real:
        model = start(
            mode="live",
            kind=kind,
            url=real.url + url,
            model="real",
            api_key="key-12345",
            options={"max_tokens": 50},
        )
        assert model.ask("hello", options={"num_predict": 9}) == "Hello there."
    (sent,) = real.requests
    assert (sent.path, sent.headers[header].removeprefix("Bearer ")) == (path, "key-12345")
    assert sent.json | limit == sent.json


def test_a_request_goes_on_as_it_came_or_says_what_cannot_be_translated(start):
    tools = [{"type": "web_search_20250305", "name": "web_search"}]
    body = {"model": "m", "max_tokens": 9, "stream": False, "top_k": 3, "tools": tools}
    body |= {"messages": [{"role": "user", "content": [{"type": "image", "source": {}}]}]}
    with real_model("anthropic", "A cat.") as real:
        for kind in ("anthropic", "gemini"):
            model = start(mode="live", kind=kind, url=real.url)
            scenario = model.begin()
            headers = {"anthropic-beta": "new", "x-api-key": "the target's"}
            model.http.request("POST", f"{model.url}/v1/messages", json=body, headers=headers)
    (sent,) = real.requests
    assert (sent.json, sent.headers["anthropic-beta"], sent.headers["x-api-key"]) == (body, "new", None)
    with pytest.raises(Broken, match=r"web_search_20250305.*cannot be translated"):
        scenario.raise_problems()


@pytest.mark.parametrize("name", ["responses", "anthropic"])
def test_a_chain_is_spelled_out_where_the_real_model_did_not_make_it(start, connect, name):
    with real_model(name) as real:
        model = start(mode="live", kind=name, url=real.url)
        model.begin().call_tool("refund", {"order": 8})
        assert connect(name, model).loop(stream=False)[0] == DONE
    (sent,) = (request.body.decode() for request in real.requests)
    assert "previous_" not in sent
    assert all(words in sent for words in (SYSTEM, ASKED, '"integer"', "paid 8"))


@pytest.mark.parametrize("name", SPOKEN)
def test_a_fault_reaches_a_target_that_speaks_the_real_models_protocol(start, connect, name):
    with real_model(name) as real:
        model = start(mode="live", kind=name, url=real.url, fault="grounding-spam")
        model.begin()
        assert connect(name, model).loop(stream=True)[0].startswith("Grounding:")


def test_anthropics_signed_thoughts_reach_a_target_that_sends_its_whole_history(start, connect):
    with real_model("anthropic") as real:
        client = connect("anthropic", start(mode="live", kind="anthropic", url=real.url)).client
        with client.messages.stream(
            model="m", max_tokens=9, messages=[{"role": "user", "content": ASKED}]
        ) as events:
            assert events.get_final_message().to_dict()["content"] == message("")[0]["content"]


@pytest.mark.parametrize("name", SPOKEN)
def test_ollama_answers_in_every_protocol(start, connect, name):
    def ollama(request):
        if request.method == "GET":
            return {"models": []}
        calls = [{"function": {"name": "refund", "arguments": each}} for each in ARGUMENTS.values()]
        said = {"content": DONE} if b"paid 8" in request.body else {"thinking": "Hm.", "tool_calls": calls}
        return {"message": said, "done": True, "prompt_eval_count": 37, "eval_count": 11}

    with Server(ollama) as real:
        model = start(mode="live", url=real.url)
        scenario = model.begin()
        assert connect(name, model).loop(stream=True) == (DONE, ids_in(scenario), COUNTS)
    roles = [each["role"] for each in real.requests[-1].json["messages"]]
    assert roles == ["system", "user", "assistant", "tool", "tool"]


@pytest.mark.parametrize("kind", SPOKEN)
def test_a_schema_is_translated(start, connect, kind):
    as_tool = {"content": [{"type": "tool_use", "id": "t", "name": "answer", "input": {"city": "Lisbon"}}]}
    with Server(lambda _: as_tool) if kind == "anthropic" else real_model(kind, '{"city": "Lisbon"}') as real:
        model = start(mode="live", kind=kind, url=real.url)
        assert connect("responses" if kind == "gemini" else "gemini", model).place() == Place(city="Lisbon")
    assert b'"type":"string"' in real.requests[0].body.replace(b" ", b"")


@pytest.mark.parametrize(
    ("kind", "choice"),
    [
        ("openai", {"tool_choice": {"type": "function", "function": {"name": "go"}}}),
        ("responses", {"tool_choice": {"type": "function", "name": "go"}}),
        ("anthropic", {"tool_choice": {"type": "tool", "name": "go"}}),
        (
            "gemini",
            {"toolConfig": {"functionCallingConfig": {"mode": "ANY", "allowedFunctionNames": ["go"]}}},
        ),
    ],
)
def test_a_forced_tool_is_translated(start, connect, kind, choice):
    with real_model(kind) as real:
        model = start(mode="live", kind=kind, url=real.url)
        go = {"type": "function", "name": "go"}
        if kind == "responses":
            nested = {"type": "function", "function": {"name": "go"}}
            model.complete("Go.", "openai", tools=[nested], tool_choice=nested)
        else:
            connect("responses", model).client.responses.create(
                model="m", input="Go.", tools=[go], tool_choice=go
            )
    assert real.requests[0].json | choice == real.requests[0].json


@pytest.mark.parametrize(
    ("wire", "mock", "error"),
    [
        (responses, response, {"type": "response.failed", "response": {"error": {"message": "overloaded"}}}),
        (responses, response, {"type": "error", "message": "overloaded"}),
        (anthropic, message, {"type": "error", "error": {"message": "overloaded"}}),
        (gemini, content, {"error": {"code": 503, "message": "overloaded"}}),
    ],
)
def test_a_stream_that_is_cut_or_fails_is_never_an_answer(wire, mock, error):
    begun = mock(DONE)[1][:-1]
    with pytest.raises(Unreadable, match="closed before its end marker"):
        wire.read_stream([sse(begun).encode()])
    with pytest.raises(Unreadable, match="overloaded"):
        wire.read_stream([sse([*begun, error]).encode()])
    with pytest.raises(Unreadable, match="The answer should be"):
        wire.read_completion({"choices": []})
