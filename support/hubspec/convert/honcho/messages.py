"""A Honcho test's messages: as one step, a table or a data file, whichever is easiest to read."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from hubspec.convert import gherkin
from hubspec.convert.fields import Fields
from hubspec.convert.honcho import setup
from hubspec.convert.honcho.state import State
from hubspec.errors import BadInput
from hubspec.text.decoding import read_text

HISTORY = ("create_session", "add_messages")
"""A long run of these steps, over many sessions, becomes one data file."""

FEWEST_SESSIONS_IN_A_FILE = 4
MOST_ROWS = 15
WIDEST_CELL = 140

_COLUMNS = ("peer", "message", "time", "reasoning", "instructions")

Row = dict[str, str]


def add_message(step: Fields, state: State) -> None:
    _post(step.required_text("session_id"), [_row(step)], state)


def add_messages(step: Fields, state: State) -> None:
    _post(step.required_text("session_id"), _rows(step), state)


def add_from_fixture(step: Fields, state: State) -> None:
    name, index = step.required_text("fixture_path"), step.integer("fixture_session_index")
    peers = {"user": step.required_text("user_peer_id"), "assistant": step.text("assistant_peer_id")}
    sessions = _fixture(state.draft.source.parent, name).children("sessions")
    if index is None or index >= len(sessions):
        raise step.wrong("fixture_session_index", f"a number below {len(sessions)}, for a session of {name}")
    turns = sessions[index].children("messages")[: step.integer("limit")]
    rows = [
        _without_blanks(peer=peer, time=_time(turn, "timestamp")) | {"message": turn.text("content")}
        for turn in turns
        if (peer := peers.get(turn.text("role")))
    ]
    if len(rows) < len(turns):
        skipped = f"{len(turns) - len(rows)} of {len(turns)}"
        state.draft.note(f"Of the messages in {name}, {skipped} have a role with no peer, and are left out.")
    if not rows:
        raise BadInput(f"{step.place('fixture_path')} gives no message to post.")
    _post(step.required_text("session_id"), rows, state)


def post_as_one_file(steps: Sequence[Fields], state: State) -> bool:
    """Write them as two steps and a file, if the sessions are new, many and have the same peers."""
    made: dict[str, setup.PeerConfigs] = {}
    rows: list[Row] = []
    for step in steps:
        session = step.required_text("session_id")
        if step.text("description") or session in state.members:
            return False
        if step.text("step_type") == "create_session" and not step.child("config"):
            peers = setup.peer_configs(step)
            if made.setdefault(session, peers) != peers or peers != next(iter(made.values())):
                return False
        elif step.text("step_type") == "add_messages" and session in made:
            rows += [{"session": session} | row for row in _rows(step)]
        else:
            return False
    used = {row["session"] for row in rows}
    if len(used) < FEWEST_SESSIONS_IN_A_FILE or len(rows) <= MOST_ROWS or not all(made.values()):
        return False
    file, members = _data_file(rows, state), setup.members_table(next(iter(made.values())))
    state.draft.given("each session in {} has", file, table=members)
    for session, peers in made.items():
        if session not in used:
            state.draft.given("a session {} with", session, table=members)
        state.add_members(session, peers)
    for row in rows:
        state.add_message(row["peer"], row["session"], row["message"])
    state.draft.when("these messages are posted from {}", file)
    return True


def _post(session: str, rows: Sequence[Row], state: State) -> None:
    state.ensure_session(session)
    for row in rows:
        state.add_message(row["peer"], session, row["message"])
    first, *others = rows
    if len(rows) > MOST_ROWS or not all(_suits_a_cell(cell) for row in rows for cell in row.values()):
        state.draft.when("these messages are posted in {} from {}", session, _data_file(rows, state))
    elif not others and first.keys() == {"peer", "message"} and "<" not in first["message"]:
        state.draft.when("{} says {} in {}", gherkin.name(first["peer"]), first["message"], session)
    else:
        heading = [column for column in _COLUMNS if any(column in row for row in rows)]
        table = [heading, *([row.get(column, "") for column in heading] for row in rows)]
        state.draft.when("these messages are posted in {}", session, table=table)


def _suits_a_cell(text: str) -> bool:
    return 0 < len(text) <= WIDEST_CELL and gherkin.fits_a_cell(text)


def _data_file(rows: Sequence[Row], state: State) -> str:
    """JSON lines, because a spreadsheet's cell loses the space at its ends."""
    lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    return state.draft.data_file("messages.jsonl", "".join(lines))


def _rows(step: Fields) -> list[Row]:
    if not (messages := step.children("messages")):
        raise step.wrong("messages", "a list with at least one message")
    return list(map(_row, messages))


def _row(message: Fields) -> Row:
    if "content" not in message:
        raise message.wrong("content", "text")
    reasoning = message.child("config").child("reasoning")
    return {"peer": message.required_text("peer_id"), "message": message.text("content")} | _without_blanks(
        time=_time(message, "created_at"),
        reasoning={True: "on", False: "off", None: ""}[reasoning.flag("enabled")],
        instructions=reasoning.text("custom_instructions"),
    )


def _without_blanks(**cells: str) -> Row:
    return {column: cell for column, cell in cells.items() if cell}


def _time(message: Fields, name: str) -> str:
    if (value := message.value(name)) is None:
        return ""
    try:
        time = datetime.fromisoformat(value) if isinstance(value, str) else datetime.fromtimestamp(value, UTC)
    except (ValueError, TypeError, OverflowError, OSError):
        raise message.wrong(name, "a time such as 2024-03-04T08:30:00") from None
    return time.isoformat(" ", "auto" if time.second or time.microsecond else "minutes")


def _fixture(folder: Path, name: str) -> Fields:
    """Honcho keeps its fixtures in data/, beside the tests."""
    path = folder / "data" / name
    try:
        document = json.loads(read_text(path))
    except (ValueError, RecursionError):
        document = None
    if not isinstance(document, dict):
        raise BadInput(f"{path} should be a JSON object with sessions.")
    return Fields(document, name)
