"""Tools that a vendor runs itself while its model answers, such as a web search or a hosted MCP server."""

from collections.abc import Iterator

from hubspec.conversation import ToolCall, ToolState
from hubspec.protocols.forms import Json
from hubspec.protocols.parsing import tables, tool_call

_OF_RESPONSES = ("web_search", "file_search", "code_interpreter", "image_generation", "mcp")
_OF_ANTHROPIC = ("server_tool_use", "mcp_tool_use")


def built_in_calls(body: Json) -> Iterator[ToolCall]:
    """In a whole answer of the Responses API, of Anthropic or of Gemini."""
    for item in tables(body.get("output"), '"output"'):
        if (kind := str(item.get("type")).removesuffix("_call")) in _OF_RESPONSES:
            arguments = tool_call(kind, item.get("arguments") or item.get("action")).arguments
            yield _ran(
                item.get("name") or kind, arguments, item.get("error") or item.get("status") == "failed"
            )
    blocks = tables(body["content"], '"content"') if isinstance(body.get("content"), list) else []
    failed = {
        block.get("tool_use_id")
        for block in blocks
        if block.get("is_error") or "error_code" in str(block.get("content"))
    }
    for block in (each for each in blocks if each.get("type") in _OF_ANTHROPIC):
        yield _ran(block.get("name"), block.get("input") or {}, block.get("id") in failed)
    for candidate in tables(body.get("candidates"), '"candidates"'):
        if queries := (candidate.get("groundingMetadata") or {}).get("webSearchQueries"):
            yield _ran("google_search", {"queries": queries}, False)


def _ran(name: object, arguments: Json, has_failed: object) -> ToolCall:
    return ToolCall(str(name), arguments, state=ToolState.FAILED if has_failed else ToolState.SUCCEEDED)
