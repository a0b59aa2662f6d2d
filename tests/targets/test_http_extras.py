"""What the `http` driver sends besides text: a button's payload, and attachments."""

import base64
from email import message_from_bytes, policy
from urllib.parse import parse_qs

from harness import Project, Server

PNG = b"\x89PNG\r\n\x1a\n\x00\xff"
ATTACH = """
Scenario: S
  When I attach "receipt.png"
  And I say "a&b"
  And I say "and now?"
  Then Assistant replies
"""
PRESS = """
Scenario: S
  When I say "refund"
  Then the reply contains "Are you sure?"
  And the reply offers the buttons "Yes" and "No"
  When I press the button "Yes"
  Then Assistant replies
"""


def requests_of(tmp_path, feature, keys, answer, *, head='[target]\nkind = "http"'):
    project = Project(tmp_path)
    project.write("fixtures/receipt.png", PNG)
    project.feature("f", feature)
    with Server(lambda request: answer) as server:
        project.profile("default", f'{head}\nurl = "{server.url}"\n{keys}')
        ran = project.behave()
    assert ran.outcome("S") == "passed", ran.output
    return server.requests


def test_a_rasa_bot_gets_the_payload_as_my_message(tmp_path):
    buttons = [{"title": "Yes", "payload": '/affirm{"order": 7}'}, {"title": "No", "payload": "/deny"}]
    answer = [{"text": "Refund it?"}, {"image": "a.png"}, {"text": "Are you sure?", "buttons": buttons}]
    first, second = requests_of(tmp_path, PRESS, "", answer, head='extends = "rasa"\n[target]')
    assert second.json == {"sender": first.json["sender"], "message": '/affirm{"order": 7}'}


def test_a_payload_may_have_a_place_of_its_own(tmp_path):
    keys = 'body = { q = "{message}", p = "{payload}" }\nreply = "a"\nbuttons = "b"'
    answer = {"a": "Are you sure?", "b": [{"label": "Yes", "payload": "y"}, "No"]}
    sent = [each.json for each in requests_of(tmp_path, PRESS, keys, answer)]
    assert sent == [{"q": "refund", "p": None}, {"q": "Yes", "p": "y"}]


def test_a_form_with_a_file_is_multipart(tmp_path):
    form = 'headers = { Content-Type = "application/x-www-form-urlencoded" }'
    keys = f'{form}\nbody = {{ q = "{{message}}", file = "{{attachments}}" }}\nreply = "a"'
    first, second = requests_of(tmp_path, ATTACH, keys, {"a": "Thanks"})
    head = f"Content-Type: {first.headers['Content-Type']}\r\n\r\n".encode()
    parts = message_from_bytes(head + first.body, policy=policy.HTTP).iter_parts()
    assert [(each.get_filename(), each.get_payload(decode=True)) for each in parts] == [
        (None, b"a&b"),
        ("receipt.png", PNG),
    ]
    assert parse_qs(second.body.decode()) == {"q": ["and now?"]}


def test_json_carries_a_file_in_the_shape_that_the_profile_gives(tmp_path):
    keys = 'body = { q = "{message}", f = "{attachments}" }\nattachment_entry = "url"\nreply = "a"'
    sent = [each.json["f"] for each in requests_of(tmp_path, ATTACH, keys, {"a": "Thanks"})]
    assert sent == [[f"data:image/png;base64,{base64.b64encode(PNG).decode()}"], []]
