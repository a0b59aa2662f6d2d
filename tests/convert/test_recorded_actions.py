"""What the hub's records count as done. The practice hub keeps none of these."""

import pytest

from hubspec.targets.capabilities import RecordedAction
from hubspec.targets.hub.details import HubDetails
from hubspec.targets.hub.wire import read_message


@pytest.mark.parametrize(
    ("kind", "metadata", "actions"),
    [
        ("chat", {}, set()),
        ("generated_image", {}, {RecordedAction.IMAGE}),
        ("chat", {"file_change_approved": True}, {RecordedAction.FILE_CHANGE}),
        ("chat", {"tool_steps": [{"kind": "call"}, {"kind": "result"}]}, {RecordedAction.TOOL}),
        ("chat", {"tool_steps": [{"kind": "result", "exit_code": 1}, "junk"]}, set()),
        ("chat", {"tool_step": "read", "tool_status": "OK"}, {RecordedAction.TOOL}),
        ("command_output", {"command_output": '{"exit_code": 0}'}, {RecordedAction.COMMAND}),
        ("command_output", {"command_output": "not JSON"}, set()),
        ("chat", {"implementation_outcome": {"outcome": "no_changes"}}, {RecordedAction.REPORT}),
        (
            "chat",
            {"implementation_session_outcome": "completed"},
            {RecordedAction.REPORT, RecordedAction.IMPLEMENTATION},
        ),
    ],
)
def test_only_a_record_counts_and_never_an_agents_word(kind, metadata, actions):
    sent = {
        "id": "1",
        "from": {"name": "A"},
        "timestamp": "2026-01-01T00:00:00Z",
        "content": "Applied change",
    }
    message = read_message({**sent, "type": kind, "metadata": metadata})
    assert HubDetails().details_of(message).actions == actions
