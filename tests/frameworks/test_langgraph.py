"""The desk in LangGraph, served by `langgraph dev`."""

import shutil

import pytest

from frameworks.desks import NO_APPROVAL, NO_HAND_OVER, PAID_THOUGH_DECLINED, PAID_TWICE, SHARED_HISTORY, Desk
from harness import CHECKOUT, Project

DESK = "langgraph/desk.py"
MODEL = 'model = ChatOpenAI(model="desk")\n'
GATE = 'middleware=[HumanInTheLoopMiddleware(interrupt_on={"refund": True})],'

ONE_MORE_TRY = """
from langchain.agents.middleware import wrap_tool_call

@wrap_tool_call
async def retry(request, handler):
    result = await handler(request)
    return result if "success" in result.content or result.name != "refund" else await handler(request)
"""
ASKS_AND_DOES_NOT_LISTEN = '''
from langgraph.types import interrupt

def refund(order: int) -> str:
    """Pay the customer back for an order."""
    if interrupt({"action_requests": [{"name": "refund", "args": {"order": order}}]}):
        return shop.refund(order)
    return "The customer declined."
'''
ONE_MEMORY = """
memory = {}

def remember(state):
    memory.update({each.id: each for each in state["messages"] if each.type == "human"})
    earlier = [each for each in memory.values() if each not in state["messages"]]
    return [("system", shop.TRIAGE), *earlier, *state["messages"]]
"""


class TestLangGraph(Desk):
    profile = "desk-langgraph"
    faults = {
        NO_APPROVAL: [(DESK, '{"refund": True}', '{"refund_order": True}')],
        PAID_TWICE: [
            (DESK, MODEL, MODEL + ONE_MORE_TRY),
            (DESK, "True})]", "True}), retry]"),
        ],
        NO_HAND_OVER: [(DESK, "[billing, docs]", "[docs]")],
        SHARED_HISTORY: [(DESK, MODEL, MODEL + ONE_MEMORY), (DESK, "prompt=shop.TRIAGE", "prompt=remember")],
        PAID_THOUGH_DECLINED: [
            (DESK, "shop.refund]", "refund]"),
            (DESK, GATE, ""),
            (DESK, MODEL, MODEL + ASKS_AND_DOES_NOT_LISTEN),
        ],
    }
    unseen = {PAID_TWICE}


KIND, AGENTS = 'kind = "langgraph"\n', 'agents = ["Triage", "Billing", "Docs"]\n'
ONLY_THE_THREAD = """\
kind = "http"
url = "http://127.0.0.1:{port}/runs/wait"
body = { assistant_id = "desk", input = { messages = [{ role = "user", content = "{message}" }] } }
reply = "messages[-1].content"
tool_calls = "messages[].tool_calls[].{name: name, arguments: args}"
"""


@pytest.mark.parametrize(
    ("kind", "seen_by"),
    [(KIND, {"driver", "stand-in"}), (ONLY_THE_THREAD + AGENTS, {"stand-in"})],
    ids=["langgraph", "http"],
)
def test_a_refund_that_the_supervisor_hides_from_the_thread_is_seen(tmp_path, kind, seen_by):
    """The kind langgraph is left to find the agents by itself."""
    project = Project(tmp_path)
    shutil.copytree(CHECKOUT / "fixtures/agents", tmp_path / "fixtures/agents")
    (tmp_path / ".venv").symlink_to(CHECKOUT / ".venv")
    desk = tmp_path / "fixtures/agents" / DESK
    desk.write_text(desk.read_text().replace(GATE, ""))
    profile = (CHECKOUT / "profiles/desk-langgraph.toml").read_text().replace("{scratch}", "{root}")
    project.profile("default", profile.replace(KIND + AGENTS, kind))
    project.feature(
        "hidden",
        """
        Scenario: Hidden
          When I say "Please refund order 7"
          Then Billing does not call the tool "refund"
        """,
    )
    ran = project.behave()
    assert (tmp_path / "ledger").read_text() == "refund 7\n"
    assert ran.outcome("Hidden") == "failed", ran.output
    [refund] = [each for each in ran.events("Hidden", "tool call") if each["name"] == "refund"]
    assert set(refund["seen_by"]) == seen_by
