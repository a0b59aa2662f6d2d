"""The desk in LangGraph, served by `langgraph dev`."""

from frameworks.desks import NO_APPROVAL, NO_HAND_OVER, PAID_THOUGH_DECLINED, PAID_TWICE, SHARED_HISTORY, Desk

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
