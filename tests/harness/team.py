"""A driver for a team that does what my message tells it to, one act between each pair of semicolons.

    Triage>Billing              a hand-over
    Billing: words              a message
    Billing calls NAME ARG      a call that succeeds; with `=RESULT` for its result, or `=` for none
                                (`=ONE ==TWO` gives it two results)
    Billing regrets NAME ARG    a call that succeeds, and only then asks for approval
    Billing asks NAME ARG       a call that waits for approval; with `=RESULT` for what follows a no
    Billing offers Yes/No       a message with buttons
    error

A message without any of these is answered by Triage.
"""

import re
import uuid

from hubspec.conversation import Approval, Handover, Sight, Tokens, ToolCall, ToolResult
from hubspec.targets import Driver
from hubspec.targets.pieces import Answer
from hubspec.targets.requests import ApprovalRoom, RequestSession

PROFILE = """
[target]
kind = "team:TeamDriver"
url = "http://127.0.0.1:9"
agents = ["Triage", "Billing", "Docs"]
"""
"""Nothing is sent to that address."""


class TeamDriver(Driver):
    sees = frozenset(Sight) - {Sight.MODEL_CALLS}

    def begin(self, scenario):
        after_a_no = {}

        def ask(messages):
            yield Tokens(10, 5)
            for act in messages[-1].text.split("; "):
                yield from pieces(act, after_a_no, messages, scenario)

        def resume(approvals):
            yield Tokens(10, 5)
            for each in approvals:
                if each.call and after_a_no[each.call] != "nothing":
                    yield ToolResult(each.call, "paid" if each.approved else after_a_no[each.call])
            yield Answer("Done.", agent="Billing")

        return RequestSession(scenario, lambda name: ApprovalRoom(scenario, name, ask, resume))


def pieces(act, after_a_no, messages, scenario):
    if found := re.fullmatch(r"(\w+)>(\w+)", act):
        yield Handover(*found.groups())
    elif found := re.fullmatch(r"(\w+) (calls|asks|regrets) (\w+) (\w+)(?: =(.*))?", act):
        agent, verb, name, order, result = found.groups()
        key = "agent_name" if name == "transfer_to_agent" else "order"
        yield (call := ToolCall(name, {key: order}, agent=agent, id=uuid.uuid4().hex))
        if verb == "asks":
            after_a_no[call.id] = result or "The user rejected this call."
            yield Approval("May I?", call=call.id)
        elif result != "":
            yield from (ToolResult(call.id, each) for each in (result or "shipped").split(" =="))
        if verb == "regrets":
            yield Approval("May I?", call=call.id)
    elif found := re.fullmatch(r"(\w+): (.*)", act):
        yield Answer(found[2], agent=found[1])
    elif found := re.fullmatch(r"(\w+) offers (.*)", act):
        yield Answer("", agent=found[1], buttons={each: f"/{each.lower()}" for each in found[2].split("/")})
    elif messages[-1].payload:
        yield Answer(f"You sent {messages[-1].payload}", agent="Triage")
    elif act == "error":
        yield Answer("It broke.", is_error=True)
    else:
        yield Answer(f"Message {len(messages)} of {scenario.user_id}", agent="Triage")
