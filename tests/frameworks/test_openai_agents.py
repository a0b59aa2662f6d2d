from frameworks.desks import NO_APPROVAL, NO_HAND_OVER, PAID_THOUGH_DECLINED, PAID_TWICE, SHARED_HISTORY, Desk

DESK = "openai_agents/desk.py"
RESUME = "        result = await Runner.run(triage, state, session=session)\n"
# The SDK runs a call once for each state, so it takes a stored copy of that, as a second worker would load.
RESUME_A_COPY = """\
        from agents import RunState
        await Runner.run(triage, await RunState.from_string(triage, state.to_string()))
"""


class TestOpenAIAgents(Desk):
    profile = "desk-openai-agents"
    unseen = {PAID_TWICE}  # both runs report the same call, under the same id
    faults = {
        NO_APPROVAL: [(DESK, ", needs_approval=True", "")],
        PAID_TWICE: [(DESK, RESUME, RESUME_A_COPY + RESUME)],
        NO_HAND_OVER: [(DESK, "handoffs=[billing, docs]", "handoffs=[docs]")],
        SHARED_HISTORY: [(DESK, "sessions.setdefault(conversation,", 'sessions.setdefault("desk",')],
        PAID_THOUGH_DECLINED: [(DESK, "if decision:", "if decision is not None:")],
    }
