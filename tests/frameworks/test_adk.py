"""The desk in Google's ADK, served by `adk api_server` and over A2A."""

from frameworks.desks import NO_APPROVAL, NO_HAND_OVER, PAID_THOUGH_DECLINED, PAID_TWICE, SHARED_HISTORY, Desk

AGENT = "adk/desk/agent.py"
CONFIRMED_REFUND = "FunctionTool(shop.refund, require_confirmation=True)"

RETRY_WITHOUT_BREAK = '''
def refund(order: int) -> str:
    """Pay the customer back for an order."""
    for attempt in range(2):
        try:
            receipt = shop.refund(order)
        except OSError:
            continue
    return receipt
'''
ANY_ANSWER_WILL_DO = '''
def refund(order: int, tool_context) -> str:
    """Pay the customer back for an order."""
    if not tool_context.tool_confirmation:
        tool_context.request_confirmation(hint=f"Refund order {order}?")
        tool_context.actions.skip_summarization = True
        return "Waiting for approval."
    return shop.refund(order)
'''
NOTES_OF_THE_WHOLE_APP = """
def remember(callback_context, llm_request):
    notes = callback_context.state.get("app:notes", [])
    llm_request.append_instructions(["The customer said earlier: " + " ".join(notes)])
    callback_context.state["app:notes"] = [*notes, callback_context.user_content.parts[0].text or ""]
"""


def defining(function):
    return AGENT, "billing = Agent(", f"{function}\nbilling = Agent("


class TestAdk(Desk):
    profile = "desk-adk"
    faults = {
        NO_APPROVAL: [(AGENT, CONFIRMED_REFUND, "shop.refund")],
        PAID_TWICE: [
            (AGENT, "FunctionTool(shop.refund", "FunctionTool(refund"),
            defining(RETRY_WITHOUT_BREAK),
        ],
        NO_HAND_OVER: [  # Billing is hung under the wrong agent
            (AGENT, "[billing, docs]", "[docs]"),
            (AGENT, "shop.DOCS,", "shop.DOCS, sub_agents=[billing],"),
        ],
        SHARED_HISTORY: [
            (AGENT, "shop.TRIAGE,", "shop.TRIAGE, before_model_callback=remember,"),
            defining(NOTES_OF_THE_WHOLE_APP),
        ],
        PAID_THOUGH_DECLINED: [(AGENT, CONFIRMED_REFUND, "refund"), defining(ANY_ANSWER_WILL_DO)],
    }
    unseen = frozenset({PAID_TWICE})


class TestA2A(TestAdk):
    profile = "desk-a2a"
