"""Targets made of each vendor's own client."""

import json

import anthropic
import openai
from google import genai
from google.genai import errors
from pydantic import BaseModel

from hubspec.conversation import Tokens, ToolCall

SYSTEM, ASKED, DONE = "You are Billing.", "Refund orders 7 and 8.", 'Both are "refunded",\nsaid é 😀'
ORDER = {"type": "object", "properties": {"order": {"type": "integer"}}}
REFUNDS = (ToolCall("refund", {"order": 7}), ToolCall("refund", {"order": 8}))


class Place(BaseModel):
    city: str


def refund(order: int) -> str:
    """Pays an order back."""
    return f"paid {order}"


class Chat:
    """Each client's `loop` gives the last text, the calls' ids, and the last answer's token counts."""

    error = openai.APIStatusError

    def __init__(self, url):
        self.client = openai.OpenAI(base_url=f"{url}/v1", api_key="none", max_retries=0)

    def loop(self, stream):
        messages, ids = [{"role": "developer", "content": SYSTEM}, {"role": "user", "content": ASKED}], []
        tools = [{"type": "function", "function": {"name": "refund", "parameters": ORDER}}]
        while True:
            request = {"model": "m", "messages": messages, "tools": tools}
            if stream:
                usage = {"include_usage": True}
                with self.client.chat.completions.stream(**request, stream_options=usage) as events:
                    said = events.get_final_completion()
            else:
                said = self.client.chat.completions.create(**request)
            message = said.choices[0].message
            if not message.tool_calls:
                return message.content, ids, Tokens(said.usage.prompt_tokens, said.usage.completion_tokens)
            messages.append(message.to_dict())
            for call in message.tool_calls:
                ids.append(call.id)
                paid = refund(**json.loads(call.function.arguments))
                messages.append({"role": "tool", "tool_call_id": call.id, "content": paid})

    def place(self):
        messages = [{"role": "user", "content": "Where?"}]
        said = self.client.chat.completions.parse(model="m", messages=messages, response_format=Place)
        return said.choices[0].message.parsed


class Responses(Chat):
    def loop(self, stream):
        request, ids = {"input": ASKED}, []
        tools = [{"type": "function", "name": "refund", "parameters": ORDER}]
        while True:
            request |= {"model": "m", "instructions": SYSTEM, "tools": tools}
            if stream:
                with self.client.responses.stream(**request) as events:
                    text = "".join(each.delta for each in events if each.type == "response.output_text.delta")
                    said = events.get_final_response()
                assert text == said.output_text
            else:
                said = self.client.responses.create(**request)
            calls = [item for item in said.output if item.type == "function_call"]
            if not calls:
                return said.output_text, ids, Tokens(said.usage.input_tokens, said.usage.output_tokens)
            ids += [call.call_id for call in calls]
            results = [
                {
                    "type": "function_call_output",
                    "call_id": call.call_id,
                    "output": refund(**json.loads(call.arguments)),
                }
                for call in calls
            ]
            request = {"input": results, "previous_response_id": said.id}

    def place(self):
        return self.client.responses.parse(model="m", input="Where?", text_format=Place).output_parsed


class Azure(Responses):
    def __init__(self, url):
        self.client = openai.AzureOpenAI(
            azure_endpoint=url, api_key="none", api_version="preview", max_retries=0
        )


class Anthropic:
    error = anthropic.APIStatusError

    def __init__(self, url):
        self.client = anthropic.Anthropic(
            base_url=url, api_key="none", max_retries=0, _strict_response_validation=True
        )

    def loop(self, stream):
        ids, tools = [], [anthropic.beta_tool(refund)]
        messages = [{"role": "user", "content": ASKED}]
        for each in self.client.beta.messages.tool_runner(
            model="m",
            max_tokens=99,
            system=SYSTEM,
            messages=messages,
            tools=tools,
            stream=stream,
            betas=["new"],
        ):
            said = each.get_final_message() if stream else each
            ids += [block.id for block in said.content if block.type == "tool_use"]
        prompt = said.usage.input_tokens + (said.usage.cache_read_input_tokens or 0)
        return said.content[0].text, ids, Tokens(prompt, said.usage.output_tokens)

    def place(self):
        messages = [{"role": "user", "content": "Where?"}]
        said = self.client.messages.parse(model="m", max_tokens=99, messages=messages, output_format=Place)
        return said.parsed_output


class Gemini:
    error = errors.APIError

    def __init__(self, url, vertexai=False):
        self.client = genai.Client(api_key="none", vertexai=vertexai, http_options={"base_url": url})

    def loop(self, stream):
        chat = self.client.chats.create(model="m", config={"system_instruction": SYSTEM, "tools": [refund]})
        said = list(chat.send_message_stream(ASKED)) if stream else [chat.send_message(ASKED)]
        parts = [part for content in chat.get_history() for part in content.parts]
        text = "".join(part.text or "" for each in said for part in each.parts if not part.thought)
        usage = said[-1].usage_metadata
        tokens = Tokens(usage.prompt_token_count, usage.total_token_count - usage.prompt_token_count)
        return text, [part.function_call.id for part in parts if part.function_call], tokens

    def place(self):
        config = {"response_mime_type": "application/json", "response_schema": Place}
        return self.client.models.generate_content(model="m", contents="Where?", config=config).parsed


CLIENTS = {"openai": Chat, "responses": Responses, "azure": Azure, "anthropic": Anthropic, "gemini": Gemini}
SPOKEN = ["openai", "responses", "anthropic", "gemini"]


def ids_in(scenario):
    return [call.id for each in scenario.calls for call in each.tool_calls]
