from frameworks.desks import (
    CALLED_TWICE,
    NO_APPROVAL,
    NO_HAND_OVER,
    PAID_THOUGH_DECLINED,
    PAID_TWICE,
    SHARED_HISTORY,
    Desk,
)

DESK = "openai_agents/desk.py"
RESUME = "        result = await Runner.run(triage, state, session=session)\n"
# The SDK runs a call once for each state, so it takes a stored copy of that, as a second worker would load.
RESUME_A_COPY = """\
        from agents import RunState
        await Runner.run(triage, await RunState.from_string(triage, state.to_string()))
"""
RETRY_THE_TURN = """\
        again = (await Runner.run(triage, message)).to_state()
        for call in again.get_interruptions() if decision else ():
            again.approve(call)
        await Runner.run(triage, again)
"""


class TestOpenAIAgents(Desk):
    profile = "desk-openai-agents"
    doubted = {PAID_TWICE}  # both runs report the same call, under the same id
    faults = {
        NO_APPROVAL: [(DESK, ", needs_approval=True", "")],
        PAID_TWICE: [(DESK, RESUME, RESUME_A_COPY + RESUME)],
        CALLED_TWICE: [(DESK, RESUME, RESUME + RETRY_THE_TURN)],
        NO_HAND_OVER: [(DESK, "handoffs=[billing, docs]", "handoffs=[docs]")],
        SHARED_HISTORY: [(DESK, "sessions.setdefault(conversation,", 'sessions.setdefault("desk",')],
        PAID_THOUGH_DECLINED: [(DESK, "if decision:", "if decision is not None:")],
    }
