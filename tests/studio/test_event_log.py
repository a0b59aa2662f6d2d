"""`-D event_log`, which the studio follows, also from a worker process."""

import json

from harness import Project


def test_steps_and_messages_come_in_order_without_secrets_and_stay_off_the_console(tmp_path, bot):
    project = Project(tmp_path)
    project.bot(bot.url, 'api_key = "open-sesame"')
    project.feature("one", 'Scenario: One\n  When I say "open-sesame"\n  Then Assistant replies')
    ran = project.behave("-j", "2", "-D", "event_log=logs/events.jsonl")
    log = (tmp_path / "logs/events.jsonl").read_text()
    events = [json.loads(line) for line in log.splitlines()]
    kinds = [event["event"] for event in events if event["event"] != "message"]
    assert (ran.code, kinds) == (0, ["start", "step", "step", "result", "end"])
    last_step = [event for event in events if event["event"] == "step"][-1]
    assert (last_step["index"], [step["outcome"] for step in last_step["steps"]]) == (
        1,
        ["passed", "not run"],
    )
    assert [event["message"]["text"] for event in events if "message" in event] == ["***", "You said: ***"]
    assert "open-sesame" not in log
    assert "You said" not in ran.output
