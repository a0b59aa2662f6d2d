"""The stand-in as OpenAI's own client and Ollama's clients use it, and what it keeps of a real model."""

import json

import pytest
from openai import AzureOpenAI, BadRequestError, OpenAI

from harness import Server
from hubspec.conversation import Tokens
from hubspec.errors import Broken

HELLO = [{"role": "user", "content": "hello"}]
CITY = {"type": "object", "properties": {"city": {"type": "string"}}}
TOOLS = [{"type": "function", "function": {"name": name, "parameters": CITY}} for name in ("time", "weather")]


@pytest.fixture
def client(model):
    with OpenAI(base_url=f"{model.url}/v1", api_key="none", max_retries=0) as client:
        model.begin().answer(["Lisbon, I would say."])
        yield client


@pytest.mark.parametrize(("choice", "name"), [("required", "time"), (TOOLS[1], "weather")])
def test_a_forced_tool_is_called(client, choice, name):
    said = client.chat.completions.create(model="m", messages=HELLO, tools=TOOLS, tool_choice=choice)
    (call,) = said.choices[0].message.tool_calls
    assert (call.function.name, call.function.arguments) == (name, '{"city": "Lisbon, I would say."}')


def test_a_forced_tool_must_be_on_offer(client):
    with pytest.raises(BadRequestError, match="tool_choice"):
        client.chat.completions.create(model="m", messages=HELLO, tools=TOOLS[:1], tool_choice=TOOLS[1])


def test_there_are_as_many_choices_as_asked_for(client):
    said = client.chat.completions.create(model="m", messages=HELLO, n=2)
    assert [choice.index for choice in said.choices] == [0, 1]


@pytest.mark.parametrize("n", [1, 2])
def test_the_stream_helper_puts_the_message_together(client, n):
    with client.chat.completions.stream(model="m", messages=HELLO, n=n) as stream:
        messages = [choice.message for choice in stream.get_final_completion().choices]
    assert [(each.role, each.content) for each in messages] == [("assistant", "Lisbon, I would say.")] * n


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_plain_completions(client):
    assert client.completions.create(model="m", prompt="Where?").choices[0].text == "Lisbon, I would say."
    pieces = client.completions.create(model="m", prompt=["Where?"], stream=True)
    assert "".join(piece.choices[0].text for piece in pieces) == "Lisbon, I would say."


def test_azure_names_the_model_in_the_path(model):
    with AzureOpenAI(azure_endpoint=model.url, api_key="none", api_version="2024-10-21") as azure:
        assert "Hello" in azure.chat.completions.create(model="m", messages=HELLO).choices[0].message.content
        assert len(azure.embeddings.create(model="m", input="bees", dimensions=8).data[0].embedding) == 8
    url = f"{model.url}/openai/deployments/mine/chat/completions"
    assert model.http.request("POST", url, json={"messages": HELLO}).json()["model"] == "mine"


def test_ollamas_other_routes(model):
    def post(route, **body):
        return model.http.request("POST", f"{model.url}/api/{route}", json={"model": "m", **body}).json()

    assert [post("embeddings", prompt="bees")["embedding"]] == post("embed", input="bees")["embeddings"]
    assert post("pull") == {"status": "success"}
    assert model.http.request("GET", f"{model.url}/api/ps").json()["models"][0]["name"] == "stand-in:latest"


def counting(request):
    usage = {"prompt_tokens": 37, "completion_tokens": 11}
    return {"choices": [{"message": {"content": "Hi."}, "finish_reason": "stop"}], "usage": usage}


@pytest.mark.parametrize("protocol", ["ollama", "openai"])
def test_real_token_counts_are_passed_on_and_replayed(start, protocol):
    with Server(counting) as real:
        for mode in ("record", "replay"):
            model = start(mode=mode, kind="openai", url=real.url)
            scenario = model.begin()
            assert model.complete("hello", protocol).tokens == scenario.calls[0].tokens == Tokens(37, 11)
            scenario.end()


def test_a_cassette_of_format_1_is_replayed_with_word_counts(start, tmp_path):
    with Server(counting) as real:
        model = start(mode="record", kind="openai", url=real.url)
        scenario = model.begin()
        model.ask("hello")
        scenario.end()
    (path,) = tmp_path.glob("fixtures/cassettes/mine/*.json")
    cassette = json.loads(path.read_text())
    del cassette["calls"][0]["tokens"]
    path.write_text(json.dumps(cassette | {"format": 1}))
    model = start(mode="replay")
    model.begin()
    assert model.complete("hello").tokens == Tokens(1, 1)


def test_garbled_arguments_are_not_passed_on_to_ollama_as_none(start):
    call = {"id": "c", "type": "function", "function": {"name": "look", "arguments": '{"at": '}}
    with Server(lambda request: {"models": []}) as real:
        model = start(mode="live", url=real.url)
        scenario = model.begin()
        model.send([*HELLO, {"role": "assistant", "tool_calls": [call]}], "openai")
    with pytest.raises(Broken, match='arguments of the tool "look"'):
        scenario.raise_problems()
    assert [request.path for request in real.requests] == ["/api/tags"]
