"""Each vendor's own client against the scripted stand-in."""

import pytest
from google.genai import types

from harness.vendors import ASKED, CLIENTS, DONE, REFUNDS, SPOKEN, SYSTEM, Place, ids_in
from hubspec.conversation import ToolState


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("name", CLIENTS)
def test_a_scripted_tool_loop_is_the_same_prompt_in_every_protocol(model, connect, name, stream):
    scenario = model.begin()
    scenario.call_tool("refund", {"order": 7})
    scenario.answer([DONE])
    text, ids, _ = connect(name, model).loop(stream)
    last = scenario.calls[-1]
    assert [(entry.role, entry.text) for entry in last.prompt] == [
        ("system", SYSTEM),
        ("user", ASKED),
        ("assistant", ""),
        ("tool", "paid 7"),
    ]
    assert (text, last.tools, last.prompt[-1].result_of) == (DONE, ("refund",), REFUNDS[0])
    assert ids == ids_in(scenario) == [last.prompt[-1].result_of.id]


@pytest.mark.parametrize("name", SPOKEN)
def test_scripted_words_fit_the_schema_asked_for(start, connect, name):
    assert connect(name, start('[[rules]]\nreply = "Lisbon"')).place() == Place(city="Lisbon")


@pytest.mark.parametrize(
    ("name", "kind"),
    [("responses", "api_error"), ("anthropic", "rate_limit_error"), ("gemini", "RESOURCE_EXHAUSTED")],
)
def test_an_error_has_the_vendors_form(model, connect, name, kind):
    model.begin().fail(status=429)
    target = connect(name, model)
    with pytest.raises(target.error, match="makes this call fail") as raised:
        target.loop(stream=True)
    assert (raised.value.status if name == "gemini" else raised.value.type) == kind


def test_anthropic_marks_a_failed_result_and_can_force_a_tool(model, connect):
    scenario = model.begin()
    scenario.answer(["Lisbon"])
    use = {"type": "tool_use", "id": "t1", "name": "find", "input": {}}
    result = {"type": "tool_result", "tool_use_id": "t1", "content": "no map", "is_error": True}
    messages = [
        {"role": "assistant", "content": [use]},
        {"role": "user", "content": [result, {"type": "text", "text": "Guess."}]},
    ]
    client, tools = (
        connect("anthropic", model).client,
        [{"name": "go", "input_schema": Place.model_json_schema()}],
    )
    said = client.messages.create(
        model="m", max_tokens=9, messages=messages, tools=tools, tool_choice={"type": "any"}
    )
    assert (said.stop_reason, said.content[0].input) == ("tool_use", {"city": "Lisbon"})
    _, failed, words = scenario.calls[0].prompt
    assert (failed.role, failed.result_of.state, words.role) == ("tool", ToolState.FAILED, "user")
    assert client.messages.count_tokens(model="m", messages=messages).input_tokens == 3


@pytest.mark.parametrize("vertexai", [False, True])
def test_gemini_pairs_results_by_name_and_can_force_a_tool(model, connect, vertexai):
    scenario = model.begin()
    scenario.answer(["Lisbon"])
    calls = [types.Part.from_function_call(name=name, args={}) for name in ("find", "ask")]
    results = [
        types.Part.from_function_response(name="ask", response={"error": "nobody there"}),
        types.Part.from_function_response(name="find", response={"km": 3}),
    ]
    contents = [{"role": "model", "parts": calls}, {"role": "user", "parts": results}]
    city = {"type": "OBJECT", "properties": {"city": {"type": "STRING"}}}
    config = {
        "tools": [{"function_declarations": [{"name": "find"}, {"name": "go", "parameters": city}]}],
        "tool_config": {"function_calling_config": {"mode": "ANY", "allowed_function_names": ["go"]}},
    }
    models = connect("gemini", model, vertexai=vertexai).client.models
    (call,) = models.generate_content(model="gemini-2.5-pro", contents=contents, config=config).function_calls
    assert (call.name, call.args, scenario.calls[0].model) == ("go", {"city": "Lisbon"}, "gemini-2.5-pro")
    assert [
        (each.result_of.name, each.result_of.state, each.text) for each in scenario.calls[0].prompt[1:]
    ] == [
        ("ask", ToolState.FAILED, "nobody there"),
        ("find", ToolState.ASKED, '{"km": 3}'),
    ]
    assert models.count_tokens(model="m", contents="two words").total_tokens == 2


def test_a_streamed_answer_is_one_entry_of_geminis_next_prompt(model, connect):
    scenario = model.begin()
    scenario.answer([DONE])
    chat = connect("gemini", model).client.chats.create(model="m")
    assert len(list(chat.send_message_stream("One?"))) > 1
    chat.send_message("Two?")
    assert [entry.text for entry in scenario.calls[1].prompt] == ["One?", DONE, "Two?"]


def test_gemini_streams_a_list_unless_events_are_asked_for(model):
    model.begin().answer(["One two three."])
    body = {"contents": {"parts": {"text": "Count."}}}
    pieces = model.http.request(
        "POST", f"{model.url}/v1beta/models/m:streamGenerateContent", json=body
    ).json()
    assert [each["candidates"][0]["content"]["parts"][0]["text"] for each in pieces] == ["One two", " three."]


@pytest.mark.parametrize(
    ("path", "body", "words"),
    [
        ("/v1/responses", {"model": "m"}, '"input"'),
        (
            "/v1/responses",
            {"model": "m", "input": "a", "tools": [{"type": "function", "function": {}}]},
            "flat",
        ),
        ("/v1/messages", {"model": "m", "messages": [{"content": "a"}]}, '"max_tokens"'),
        (
            "/anthropic/v1/messages",
            {"model": "m", "max_tokens": 1, "messages": [{"content": 7}]},
            '"content"',
        ),
        ("/v1beta/models/m:generateContent", {"contents": "a"}, '"contents"'),
    ],
)
def test_a_malformed_request_is_told_what_is_wrong(model, path, body, words):
    response = model.http.request("POST", model.url + path, json=body)
    assert response.status == 400
    assert words in response.json()["error"]["message"]


def test_history_that_only_the_vendor_keeps_counts_as_a_missing_route(model):
    scenario = model.begin()
    body = {"model": "m", "input": "a", "conversation": "conv_1"}
    assert model.http.request("POST", f"{model.url}/v1/responses", json=body).status == 404
    assert 'POST /v1/responses with "conversation"' in scenario.notes[0]
