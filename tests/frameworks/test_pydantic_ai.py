"""The desk in Pydantic AI, served over AG-UI."""

from frameworks.desks import NO_APPROVAL, NO_HAND_OVER, PAID_THOUGH_DECLINED, PAID_TWICE, SHARED_HISTORY, Desk

DESK = "pydantic_ai/desk.py"
MODEL = 'MODEL = "openai-chat:desk"\n'
READ = "    adapter = await AGUIAdapter.from_request(request, agent=triage)\n"
RESUME = "        adapter = replace(adapter, agent=billing)\n"

ONE_MEMORY = """\
    memory.update({each.id: each for each in adapter.run_input.messages if each.role == "user"})
    earlier = [each for each in memory.values() if each not in adapter.run_input.messages]
    adapter.run_input.messages[:0] = earlier
"""
RUNS_TO_LOG_IT = "        print([event async for event in adapter.run_stream_native()])\n"
ANY_ANSWER_IS_YES = """\
        for entry in adapter.run_input.resume:
            entry.payload = {"approved": bool(entry.payload)}
"""


class TestPydanticAi(Desk):
    profile = "desk-ag-ui"
    faults = {
        NO_APPROVAL: [(DESK, "Tool(shop.refund, requires_approval=True)", "shop.refund")],
        PAID_TWICE: [(DESK, RESUME, RESUME + RUNS_TO_LOG_IT)],
        NO_HAND_OVER: [(DESK, "[str, to_billing, to_docs]", "[str, to_docs]")],
        SHARED_HISTORY: [(DESK, MODEL, MODEL + "memory = {}\n"), (DESK, READ, READ + ONE_MEMORY)],
        PAID_THOUGH_DECLINED: [(DESK, RESUME, RESUME + ANY_ANSWER_IS_YES)],
    }
    doubted = {PAID_TWICE}
