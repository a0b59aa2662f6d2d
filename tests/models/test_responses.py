"""The Responses API as OpenAI's own client uses it."""

import pytest
from openai import BadRequestError, OpenAI
from pydantic import BaseModel

REFUND = {"type": "function", "name": "refund", "parameters": {"type": "object"}}


@pytest.fixture
def client(model):
    # Strict, so that the client checks each answer and event against the vendor's schema.
    with OpenAI(
        base_url=f"{model.url}/v1", api_key="none", max_retries=0, _strict_response_validation=True
    ) as client:
        yield client


@pytest.mark.parametrize("stream", [False, True])
def test_a_chain_of_responses_is_one_prompt(model, client, stream):
    def ask(**request):
        if not stream:
            return client.responses.create(model="m", tools=[REFUND], **request)
        with client.responses.stream(model="m", tools=[REFUND], **request) as events:
            return events.get_final_response()

    scenario = model.begin()
    scenario.call_tool("refund", {"order": 7})
    scenario.answer(["It is refunded."])
    first = ask(instructions="You are Triage.", input="Refund order 7.")
    (call,) = first.output
    result = {"type": "function_call_output", "call_id": call.call_id, "output": "paid"}
    second = ask(instructions="You are Billing.", input=[result], previous_response_id=first.id)
    assert second.output_text == "It is refunded."
    ask(input="Thanks.", previous_response_id=second.id)
    assert scenario.calls[0].tool_calls[0].id == call.call_id == scenario.calls[1].prompt[-1].result_of.id
    assert scenario.calls[1].prompt[0].text == "You are Billing."
    assert [(entry.role, entry.text) for entry in scenario.calls[2].prompt] == [
        ("user", "Refund order 7."),
        ("assistant", ""),
        ("tool", "paid"),
        ("assistant", "It is refunded."),
        ("user", "Thanks."),
    ]


def test_only_a_stored_response_can_be_referred_to(model, client):
    scenario = model.begin()
    scenario.answer(["Hi."])
    kept, unkept = (client.responses.create(model="m", input="hello", store=each) for each in (True, False))
    client.responses.create(model="m", input=[{"type": "item_reference", "id": kept.output[0].id}])
    assert scenario.calls[-1].text == "Hi."
    with pytest.raises(BadRequestError, match=f"{unkept.id}' not found"):
        client.responses.create(model="m", input="more", previous_response_id=unkept.id)
    with pytest.raises(BadRequestError, match="Item with id"):
        client.responses.create(model="m", input=[{"type": "item_reference", "id": unkept.output[0].id}])


def test_a_reply_fits_the_format_asked_for(start):
    class Place(BaseModel):
        city: str

    model = start('[[rules]]\nreply = "Lisbon"')
    with OpenAI(base_url=f"{model.url}/v1", api_key="none") as client:
        assert (
            client.responses.parse(model="m", input="Where?", text_format=Place).output_parsed.city
            == "Lisbon"
        )


def test_a_call_has_the_form_of_its_tool(model, client):
    scenario = model.begin()
    scenario.call_tool("sql", {"input": "SELECT 1"})
    scenario.call_tool("refund", {})
    tools = [
        {"type": "custom", "name": "sql"},
        {"type": "namespace", "name": "shop", "description": "", "tools": [REFUND]},
    ]
    free, inside = (client.responses.create(model="m", input="go", tools=tools).output[0] for _ in range(2))
    assert (free.type, free.input, inside.namespace) == ("custom_tool_call", "SELECT 1", "shop")
    assert scenario.calls[0].tools == ("sql", "refund")
