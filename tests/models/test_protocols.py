"""The stand-in's wire."""

import base64
import json
import socket
import struct

import pytest

from hubspec.conversation import ToolCall
from hubspec.errors import Broken


def shape(value):
    if isinstance(value, dict):
        return {key: {} if key == "model_info" else shape(item) for key, item in value.items()}
    return [shape(item) for item in value[:1]] if isinstance(value, list) else type(value).__name__


def shapes(body):
    """The distinct shapes of a body's pieces, in order."""
    lines = (line.removeprefix("data: ") for line in body.splitlines() if line)
    found = (json.dumps(shape(json.loads(x)), sort_keys=True) if x[0] == "{" else x for x in lines)
    return list(dict.fromkeys(found))


FAITHFUL = {
    "ollama-native": "version tags chat chat_stream_is_default chat_schema chat_tools chat_tools_stream "
    "chat_tool_result chat_empty_messages embed",
    "ollama-openai": "models chat chat_stream_usage tools tools_stream response_format_schema embeddings",
    "ollama-errors": "string_tool_arguments_on_native v1_object_tool_arguments v1_empty_messages "
    "unknown_path",
}


def test_answers_have_the_shapes_of_a_real_server(model, captures):
    for source, name in ((source, name) for source, names in FAITHFUL.items() for name in names.split()):
        real, scenario = captures[source, name], model.begin()
        if '"tool_calls":[' in real["body"]:
            scenario.call_tool("get_weather", {"city": "Paris"})
        request = real["request"]
        ours = model.http.request(request["method"], model.url + request["path"], json=request.get("json"))
        assert ours.status == real["status"], name
        assert ours.headers["content-type"].split(";")[0] == real["headers"]["Content-Type"].split(";")[0], (
            name
        )
        # Ollama repeats the role in each event. OpenAI does not, and its client would join them.
        first, *later = real["body"].split("\n\n")
        expected = "\n\n".join([first, *(each.replace('"role":"assistant",', "") for each in later)])
        assert shapes(ours.text) == shapes(expected), name
    shown = model.http.request("POST", f"{model.url}/api/show", json={"name": "any"}).json()
    assert shown.keys() == json.loads(captures["ollama-native", "show"]["body"]).keys()


@pytest.mark.parametrize("protocol", ["ollama", "openai"])
@pytest.mark.parametrize("stream", [True, False])
def test_text_tools_and_errors_in_each_protocol(model, protocol, stream):
    scenario, text = model.begin(), ' Two\n\n"lines" \u2028 of é 😀 '
    scenario.call_tool("refund", {"order": 7})
    scenario.answer([text, ""])
    assert model.complete("a", protocol, stream=stream).tool_calls == (ToolCall("refund", {"order": 7}),)
    assert [model.ask("b", protocol=protocol, stream=stream) for _ in range(2)] == [text, ""]
    scenario.fail(status=429)
    response = model.send("c", protocol, stream=stream)
    error = response.json()["error"]
    assert response.status == 429
    assert "makes this call fail" in (error if protocol == "ollama" else error["message"])


def test_generate(model):
    scenario = model.begin()
    scenario.answer(["Hi"])
    body = {"model": "m", "system": "Be kind.", "prompt": "hello", "stream": False}
    assert model.http.request("POST", f"{model.url}/api/generate", json=body).json()["response"] == "Hi"
    assert scenario.calls[0].text == "Be kind.\n\nhello"


@pytest.mark.parametrize("body", [None, [], {"messages": []}, {"model": "m", "messages": "hi"}])
def test_a_malformed_request_gets_a_400(model, body):
    response = model.http.request("POST", f"{model.url}/api/chat", json=body)
    assert (response.status, list(response.json())) == (400, ["error"])


def test_a_scripted_reply_fits_the_schema_asked_for(start):
    model = start('[[rules]]\nreply = "Lisbon"')
    schema = {
        "$defs": {"Place": {"type": "object", "properties": {"name": {"type": "string"}}}},
        "properties": {
            "places": {"type": "array", "items": {"$ref": "#/$defs/Place"}},
            "sure": {"anyOf": [{"type": "null"}, {"enum": ["yes", "no"]}]},
            "votes": {"type": "integer", "minimum": 1},
        },
    }
    assert json.loads(model.ask("Where?", format=schema)) == {
        "places": [{"name": "Lisbon"}],
        "sure": "yes",
        "votes": 1,
    }
    assert json.loads(model.ask("Where?", format="json")) == {"answer": "Lisbon"}


def test_embeddings_are_near_when_words_are_shared(model):
    def embed(**body):
        response = model.http.request("POST", f"{model.url}/v1/embeddings", json={"model": "m", **body})
        return [item["embedding"] for item in response.json()["data"]]

    bees, hives, cello = embed(input=["I keep bees", "Bees live in hives", "She plays the cello"])
    nearness = [sum(a * b for a, b in zip(bees, other, strict=True)) for other in (bees, hives, cello)]
    assert (len(bees), nearness) == (1536, [pytest.approx(1), pytest.approx(12**-0.5), 0])
    (packed,) = embed(input="bees", dimensions=8, encoding_format="base64")
    assert list(struct.unpack("<8f", base64.b64decode(packed))) == embed(input="bees", dimensions=8)[0]


def test_a_given_port_is_used_unless_it_is_taken(start):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        with pytest.raises(Broken, match=f"{port}, because that port is taken"):
            start(port=port)
    assert start(port=port).url == f"http://127.0.0.1:{port}"
