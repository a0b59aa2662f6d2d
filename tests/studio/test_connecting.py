"""Connecting a bot: what is pasted, the profile that it gives, and where its keys end up."""

import json
import socket
import tomllib
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from harness import Reply, Server, completion
from hubspec.authoring.connecting import Connection
from hubspec.authoring.detection.curl import read_command
from hubspec.authoring.init.profile import template
from hubspec.errors import BadInput, Broken
from hubspec.profiles import Project, load_profile
from hubspec.scene import Stage
from hubspec.studio.features import FeatureFolder
from hubspec.studio.results import Results

BODY = '{"text":"it\'s \\"5%x\\" & ü\\n"}'
COPIES = {
    "Chrome, for bash": r"""curl 'http://bot.test/c?a=1&b=2' \
  -H 'X-Key: k' \
  -b 'sid=1; t=2' \
  --data-raw $'{"text":"it\'s \\"5%x\\" & \u00fc\\n"}'""",
    "Chrome, for cmd": r"""curl ^"http://bot.test/c?a=1^&b=2^" ^
  -H ^"X-Key: k^" ^
  -b ^"sid=1; t=2^" ^
  --data-raw ^"^{^\^"text^\^":^\^"it's ^\^\^\^"5^%^x^\^\^\^" ^& ü^\^\n^\^"^}^"
""".replace("\n", "\r\n"),
    "Firefox, for cmd": r'''curl.exe "http://bot.test/c?a=1&b=2" --compressed -X POST -H "X-Key: k"'''
    r''' -H "Cookie: sid=1; t=2" --data-raw "{""text"":""it's \\""5%x\\"" & ü\\n""}"''',
    "a manual": r"""$ curl -sSXPOST --url "http://bot.test/c?a=1&b=2" --header "X-Key: $API_KEY" \
      --cookie sid=1 -b t=2 -d "{\"text\":\"it's \\\"5%x\\\" & ü\n\"}" | jq .""",
}


@pytest.mark.parametrize("command", COPIES.values(), ids=COPIES)
def test_each_way_to_write_a_command_gives_the_same_request(command):
    request = read_command(command, key="k")
    assert (request.method, request.url, request.body) == ("POST", "http://bot.test/c?a=1&b=2", BODY)
    assert request.headers == {"x-key": "k", "cookie": "sid=1; t=2"}


@pytest.mark.parametrize(
    ("pasted", "why"),
    [
        ("curl URL -d @notes.txt", "names a file"),
        ("curl URL -F 'file=<notes.txt'", "names a file"),
        ("curl URL -b cookies.txt", "names a file"),
        ("curl URL -K settings", "cannot do what curl's -K does"),
        ('curl URL -d "text=$(touch ran)"', "would run another"),
        ("curl URL -d text=hi; touch ran", "more than one command"),
        ("curl URL -d 'text=hi", "never closed"),
        ("curl URL -H", "ends before the value"),
        ('curl URL -H "X-Home: $HOME" -d text=hi', "the variable $HOME"),
        ("curl URL -H 'X-Home: ${HOME}' -d text=hi", "cannot hold `${`"),
        (r"""curl URL -d '{"text": "hi", "home": "\u0024{HOME}"}'""", "cannot hold `${`"),
        ("curl URL -H 'content-type: application/json' -d '{\"text\": '", "should be JSON"),
        ('URL\nlaunch = ["touch", "ran"]', "neither an address nor"),
        ("file:///notes.txt", "not the address of a bot"),
    ],
)
def test_what_cannot_be_sent_is_refused_before_any_request(pasted, why, shop, tmp_path):
    before = len(shop.requests)
    with pytest.raises(BadInput) as refusal:
        Connection(pasted.replace("URL", shop.url), "", Project(tmp_path)).find()
    assert why in refusal.value.message
    assert len(shop.requests) == before


KEYS = {"header": "hk-8f2a'b\\c9", "cookie": "ck%3D77e1d0", "query": "qk-31%2Bbc55", "body": "bk-90d4e2aa"}


def answer(request):
    """Each route is a bot that repeats my message in a way of its own."""
    address = urlsplit(request.path)
    query, route = parse_qs(address.query), address.path
    if route == "/search":
        return Reply(f"Re: {query['q'][0]}", headers={"Content-Type": "text/plain"})
    if request.method != "POST":
        return Reply("", 404)
    match route:
        case "/form":
            return {"answer": "Re: " + parse_qs(request.body.decode())["question"][0]}
        case "/v1/chat/completions":
            has_key = request.headers["Authorization"] == "Bearer sk-4417aa90"
            return completion(request, last_of(request)) if has_key else Reply({"error": "no key"}, 401)
        case "/history":
            return {"log": [*request.json["messages"], {"role": "bot", "says": last_of(request)}]}
        case "/names" if request.json["conversation_id"] in (None, "c-1"):
            return {"answer": f"Re: {request.json['query']}", "conversation_id": "c-1"}
        case "/stream":
            words = [("status", "Thinking"), ("word", "Re: "), ("word", request.json["input"]["text"])]
            lines = (f"data: {json.dumps({'type': kind, 'v': text})}\n\n" for kind, text in words)
            return Reply("".join(lines), headers={"Content-Type": "text/event-stream"})
        case "/odd":
            return {"status": "ok", "bot-says": f"Re: {request.json.get('message')}"}
    return guarded(request) if route == "/guarded" else Reply("", 404)


def guarded(request):
    sent = [request.headers["X-Shop"], request.headers["Cookie"], request.path, request.json["app_key"]]
    if not all(key in each for key, each in zip(KEYS.values(), sent, strict=True)):
        return Reply({"error": "who are you?"}, 403)
    return {"seen": sent, "out": {"line": f"Re: {request.json['utterance']}"}}


def last_of(request):
    return "Re: " + request.json["messages"][-1]["content"]


@pytest.fixture(scope="module")
def shop():
    with Server(answer) as server:
        yield server


def reply_with(profile, root):
    with Stage(load_profile(profile, Project(root)), Project(root)) as stage, stage.open_scene("a") as scene:
        scene.chat.say('Is "tea" & milk in?')
        return scene.replies.wait()[0].text


BOTS = {
    "a query": ("curl 'URL/search?lang=en&q=my+words'", None, {"url": "/search?lang=en&q={message}"}),
    "a form": ("curl URL/form --data-urlencode 'question=my words' -d page=2", None, {"reply": "answer"}),
    "OpenAI's protocol": (
        """curl URL/v1/chat/completions -H "Authorization: Bearer $OPENAI_API_KEY" -d '{"model": "m",
        "temperature": 0, "messages": [{"role": "system", "content": "Be brief"}, {"role": "user"}]}'""",
        None,
        {"kind": "openai", "model": "m", "system": "Be brief", "body": {"temperature": 0}},
    ),
    "a history": (
        """curl URL/history --json '{"messages": [{"role": "user", "content": "my words"}], "n": [1]}'""",
        "log[-1].says",
        {"body": {"messages": "{history}", "n": [1]}},
    ),
    "one that names its conversations": (
        """curl URL/names -d '{"query": "my words", "conversation_id": "old", "files": null}'""",
        None,
        {"conversation_id": "conversation_id"},
    ),
    "a stream": ("""curl URL/stream -d '{"input": {"text": "my words"}}'""", "type == 'word' && v", {}),
    "an address alone": ("URL/odd", '"bot-says"', {"body": {"message": "{message}"}}),
}


@pytest.mark.parametrize(("pasted", "click", "expected"), BOTS.values(), ids=BOTS)
def test_the_saved_profile_talks_to_the_bot(pasted, click, expected, shop, tmp_path):
    connection = Connection(
        pasted.replace("URL", shop.url), "sk-4417aa90" * ("$" in pasted), Project(tmp_path)
    )
    assert connection.find() == []
    assert connection.found.is_unclear == bool(click)
    if click:
        connection.choose_reply([each.path for each in connection.found.places].index(click))
    assert connection.hear() == "Re: hello"
    connection.save("Shop")
    text = (tmp_path / "profiles/shop.toml").read_text()
    target = tomllib.loads(text.replace(shop.url, ""))["target"]
    assert {key: target.get(key) for key in expected} == expected
    assert "my words" not in text
    assert "sk-4417aa90" not in text
    assert reply_with("shop", tmp_path) == 'Re: Is "tea" & milk in?'


def test_no_profile_is_replaced_and_no_variable_is_reused(shop, tmp_path):
    (tmp_path / ".env").write_text("SHOP_API_KEY=mine")
    connection = Connection(f"{shop.url}/v1", "sk-4417aa90", Project(tmp_path))
    connection.find()
    assert connection.save("../Shop") == ("shop", ["SHOP_API_2_KEY"])
    assert (tmp_path / ".env").read_text() == "SHOP_API_KEY=mine\nSHOP_API_2_KEY='sk-4417aa90'\n"
    for taken in ("shop", "fast", "default"):
        with pytest.raises(BadInput, match="is taken"):
            connection.save(taken)


def test_a_profile_that_would_run_code_is_never_built_on(tmp_path):
    (tmp_path / "profiles").mkdir()
    (tmp_path / "profiles/rasa.toml").write_text('[target]\nkind = "python"\ncall = "bot:reply"\n')
    with Server(lambda _: [{"recipient_id": "a", "text": "Hi"}]) as rasa:
        connection = Connection(f"""curl {rasa.url} -d '{{"message": "hi"}}'""", "", Project(tmp_path))
        connection.find()
    with pytest.raises(BadInput, match='kind "python" cannot be connected'):
        connection.save("shop")
    assert not (tmp_path / "profiles/shop.toml").exists()


def test_a_wrong_address_or_command_is_explained_by_what_was_typed(tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{deaf.getsockname()[1]}/"
        with pytest.raises(Broken, match=f"at {address} refused"):
            Connection(address, "", Project(tmp_path)).find()
    with Server(lambda _: Reply("", 500)) as bot, pytest.raises(Broken, match=f"address alone: {bot.url}"):
        Connection(f"curl {bot.url} -d message=hi", "", Project(tmp_path)).find()


def test_a_bot_that_has_not_run_yet_is_chosen_over_the_practice_hub(tmp_path):
    (tmp_path / "profiles").mkdir()
    (tmp_path / "profiles/default.toml").write_text(template("practice.toml"))
    (tmp_path / "profiles/mine.toml").write_text('[target]\nkind = "python"\ncall = "bot:reply"\n')
    for given, chosen in ((None, "mine"), ("default", "default")):
        results = Results(Project(tmp_path), FeatureFolder(tmp_path / "features"), given)
        assert results.overview()["profile"] == chosen


def test_the_page_cannot_add_keys_to_a_profile(studio, shop):
    found = studio.ask("find_bot", pasted=f"curl {shop.url}/form -d question=hi")
    for extra in ({"launch": ["touch", "ran"]}, {"kind": "python"}):
        assert studio.post("save_bot", connection=found["connection"], name="x", **extra).status_code == 400
    assert not (studio.project.root / "profiles/x.toml").exists()


def test_a_command_is_connected_by_keyboard_and_its_keys_are_never_shown(page, studio, shop):
    answers = []
    page.on("response", lambda response: "/api/" in response.url and answers.append(response))
    body = json.dumps(
        {"app_key": KEYS["body"], "channel": "web", "utterance": "Where is it?", "session_id": "1"}
    )
    command = (
        f"curl '{shop.url}/guarded?v=2&k={KEYS['query']}' -H \"x-shop: {KEYS['header']}\" -H 'sec-ch-ua: A' "
        f"-b 'theme=dark; visitor={KEYS['cookie']}' --data-raw '{body}'"
    )
    page.locator("#connect").press("Enter")
    page.keyboard.insert_text(f"{shop.url}/v1")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("The bot wants a key.")
    expect(page.get_by_label("Its key")).to_be_focused()

    before = len(shop.requests)
    page.get_by_label("Its address").fill(command)
    page.keyboard.press("Enter")
    expect(page.locator("button.text span")).to_contain_text(["***", "web", "Where is it?"])
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    page.get_by_role("button", name="Re: hello").press("Enter")
    expect(page.locator("dialog .agent .bubble")).to_have_text("Re: hello")
    page.keyboard.insert_text("Tea shop")
    page.keyboard.press("Enter")
    expect(page.locator("#profile")).to_have_value("tea-shop")
    assert len(shop.requests) == before + 1

    root = studio.project.root
    profile = (root / "profiles/tea-shop.toml").read_text()
    shown = profile + page.content() + "".join(each.text() for each in answers)
    assert [key for key in ("8f2a", "77e1d0", "bc55", "90d4e2aa") if key in shown] == []
    assert "theme=dark" in profile
    assert (root / ".env").stat().st_mode & 0o077 == 0
    assert ".env" in (root / ".gitignore").read_text().splitlines()
    assert reply_with("tea-shop", root) == 'Re: Is "tea" & milk in?'
