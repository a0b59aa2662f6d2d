"""From an address or a `curl` command that someone has pasted, to a profile.

What is pasted can only ever give the profile of a server that is already running. It cannot start a program,
name code, or have a variable of the environment sent anywhere.
"""

import itertools
import json
import re
import tomllib
from contextlib import closing
from dataclasses import replace
from urllib.parse import unquote, urlsplit

from hubspec.authoring import keys
from hubspec.authoring.detection import Found, NeedsKey, Place, Unrecognised, detect
from hubspec.authoring.detection.asking import GREETING, Asker
from hubspec.authoring.detection.curl import Request, basic, is_command, read_command
from hubspec.authoring.detection.example import Example
from hubspec.authoring.init.profile import written_out
from hubspec.checks import fields
from hubspec.errors import BadInput, Broken
from hubspec.profiles import Profile, Project, profile_names
from hubspec.profiles.loading import profile_of
from hubspec.scene import Stage, check_profile
from hubspec.secrets import keep_secret
from hubspec.text.saving import save_whole

_KINDS = ("openai", "http", "adk", "a2a", "ag-ui", "langgraph", "hub")
_OF_THE_CONNECTION = re.compile(
    r"sec-.*|host|connection|content-length|accept-encoding|te|priority|pragma|cache-control|dnt|if-.*"
)
_OF_THE_DRIVER = ("content-type", "accept")
_PASTE_A_COMMAND = "Paste a `curl` command instead, from the bot's manual or from the web page with its chat."


class Connection:
    """`find` the target, `choose_reply` if that is unclear, `hear` it answer, and `save` its profile."""

    def __init__(self, pasted: str, key: str, project: Project) -> None:
        self._project = project
        self._key = key.strip().removeprefix("Bearer ")
        keep_secret(self._key)
        self._request = _request_in(pasted.strip(), self._key)
        self._example = Example(self._request) if is_command(pasted) else None
        self._found: Found | None = None

    @property
    def found(self) -> Found:
        if self._found is None:
            raise BadInput("The bot has not answered yet, so there is nothing to save.")
        return self._found

    def find(self, message: int | None = None) -> list[Place]:
        """Gives the command's texts instead, if it has to be told which of them is the `message`."""
        request, example = self._request, self._example
        if example is None or not example.texts:
            self._take(_detected(request))
            return []
        with closing(Asker(request.url, headers=_beyond_the_driver(request.headers))) as asker:
            if found := example.by_protocol(asker):
                self._take(found)
            elif (message := example.usual_place() if message is None else message) is not None:
                self._take(example.greet(asker, message))
            else:
                return example.texts
        return []

    def choose_reply(self, number: int) -> None:
        """One of `found.places`."""
        if not 0 <= number < len(self.found.places):
            raise BadInput("The answer has no such text.")
        place, found = self.found.places[number], self.found
        heard = "" if "conversation_id" in found.keys else place.text
        self._found = replace(found, keys=found.keys | {"reply": place.path}, is_unclear=False, heard=heard)

    def hear(self) -> str:
        """Its reply to a greeting, as the profile reads it. One is sent unless finding it took just that."""
        profile = self._profile()
        if not self.found.heard:
            with Stage(profile, self._project) as stage, stage.open_scene("connect") as scene:
                scene.chat.open(scene.cast.online()[:1], private=True)
                scene.chat.say(GREETING)
                heard = "\n\n".join(each.text for each in scene.replies.wait()).strip()
            self._found = replace(self.found, heard=heard or "(It answered without words.)")
        return self.found.heard

    def free_name(self) -> str:
        names = itertools.chain(["my-bot"], (f"my-bot-{number}" for number in itertools.count(2)))
        taken = profile_names(self._project)
        return next(name for name in names if name not in taken)

    def save(self, title: str) -> tuple[str, list[str]]:
        """The new profile's name, and the variables that were added to .env. No profile is ever replaced."""
        if not (name := "-".join(re.findall(r"\w+", title.lower()))[:40]):
            raise BadInput("Give the bot a name with a letter or a digit in it.")
        if name in ("default", *map(str.lower, profile_names(self._project))):
            raise BadInput(f'The name "{name}" is taken.', cure="Choose another.")
        self.hear()
        public, variables = keys.without_keys(self.found, self._key, name, self._project)
        text = written_out(public, f"Use it with: behave -D profile={name}")
        try:
            if variables:
                keys.store(variables, self._project)
            save_whole(self._project.root / "profiles" / f"{name}.toml", text.encode())
        except OSError as error:
            raise BadInput(f"Cannot write {error.filename}: {error.strerror}.") from None
        return name, list(variables)

    def _take(self, found: Found) -> None:
        if found.is_unclear and not found.places:
            raise Broken("The bot's answer holds no text.", cure="Is this the request that sends a message?")
        headers = found.keys.get("headers") or _beyond_the_driver(self._request.headers)
        if found.kind == "hub":
            given = {"api_key": headers.get("authorization", "").removeprefix("Bearer ")}
            self._found = replace(found, keys=given if given["api_key"] else {})
        else:
            self._found = replace(found, keys=found.keys | ({"headers": headers} if headers else {}))

    def _profile(self) -> Profile:
        """With its keys in it, so it is never written."""
        if self.found.is_unclear:
            raise BadInput("It is not known yet which part of the answer is the reply.")
        _refuse_variables([self.found.url, self.found.keys])
        profile = profile_of(tomllib.loads(written_out(self.found, "")), "new", self._project)
        if profile.is_launched or profile.target.kind not in _KINDS:
            raise BadInput(
                f'A target of the kind "{profile.target.kind}" cannot be connected in this way.',
                cure="Its profile has to be written by hand, or by `hubspec init --url`.",
            )
        check_profile(profile, self._project)
        return profile


def _request_in(pasted: str, key: str) -> Request:
    if is_command(pasted):
        request = read_command(pasted, key)
    elif len(pasted.split()) == 1:
        request = Request(pasted)
    else:
        raise BadInput(
            "This is neither an address nor a `curl` command.",
            cure='An address looks like https://example.com/chat. In a browser, choose "Copy as cURL".',
        )
    request.headers = {
        name: value for name, value in request.headers.items() if not _OF_THE_CONNECTION.fullmatch(name)
    }
    _complete_address(request)
    if key and key not in "\n".join([request.url, request.body, *request.headers.values()]):
        request.headers["authorization"] = f"Bearer {key}"
    body = fields.parse(request.body)
    body = None if body is fields.ABSENT else body
    keys.keep_keys_secret(Found("http", request.url, {"headers": request.headers, "body": body}))
    _refuse_variables([request.url, request.headers, request.body, body])
    if not all(each.isascii() and each.isprintable() for pair in request.headers.items() for each in pair):
        raise BadInput("A key or a header holds a character that cannot be sent.", cure="Copy it again.")
    return request


def _complete_address(request: Request) -> None:
    """It gains a scheme, and a login in it becomes a header."""
    is_local = re.match(r"(localhost|[\d.]+|\[.*\]|[^/]*:\d+)(?![^:/?])", request.url)
    url = request.url if "://" in request.url else f"{'http' if is_local else 'https'}://{request.url}"
    try:
        address = urlsplit(url)
        is_valid = address.scheme in ("http", "https", "ws", "wss") and address.hostname and address.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        raise BadInput("This is not the address of a bot.", cure="One looks like https://example.com/chat.")
    login, _, host = address.netloc.rpartition("@")
    if login:
        request.headers.setdefault("authorization", basic(unquote(login)))
    request.url = address._replace(netloc=host, fragment="").geturl()


def _refuse_variables(values: list[object]) -> None:
    """A profile and .env would fill in ${NAME} from the environment, and send that to the bot."""
    text = json.dumps(values, ensure_ascii=False)
    if "${" in text:
        raise BadInput("A profile cannot hold `${` as text.", cure="Write the value itself in its place.")
    if re.search("[\ud800-\udfff]", text):
        raise BadInput("This holds a damaged character.", cure="Copy it again.")


def _beyond_the_driver(headers: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in headers.items() if name not in _OF_THE_DRIVER}


def _detected(request: Request) -> Found:
    try:
        return detect(request.url, headers=_beyond_the_driver(request.headers))
    except Unrecognised as error:
        if error.unclear:
            return error.unclear
        if error.was_refused:
            has_key = "authorization" in request.headers
            raise NeedsKey(
                "The bot did not accept this key." if has_key else "The bot wants a key."
            ) from None
        raise Broken(error.message, details=error.details, cure=_PASTE_A_COMMAND) from None
