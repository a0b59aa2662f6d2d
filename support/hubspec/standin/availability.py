"""Ask Ollama whether it has the model, so that nobody learns it from a scenario's failure."""

import shlex
from contextlib import closing
from typing import Any
from urllib.parse import urlsplit

from hubspec.errors import Broken, Unreachable, Unreadable
from hubspec.net.http import Http, NeverSent, Response
from hubspec.profiles import ModelSettings
from hubspec.protocols.ollama import endpoint
from hubspec.standin.relay import credentials, refused
from hubspec.text.wording import join, shorten

_PATIENCE = 30
"""Seconds. Neither question loads a model."""

_USUAL_HOSTS = ("127.0.0.1:11434", "localhost:11434")
_OTHER_ADDRESS = 'set its address in "model.url", which the profile "live" takes from OLLAMA_URL'


def check_ollama(settings: ModelSettings) -> None:
    """Raise Broken, with the command that cures it, unless Ollama is running and its model can chat."""
    with closing(Http("Ollama", timeout=_PATIENCE, headers=credentials(settings))) as http:
        ollama = _Ollama(http, settings)
        pulled = ollama.pulled()
        if settings.model:
            ollama.check_model(settings.model, pulled)


class _Ollama:
    def __init__(self, http: Http, settings: ModelSettings) -> None:
        self._http, self._settings = http, settings
        address = urlsplit(settings.url or "")
        host = address.netloc.rpartition("@")[2]
        self._where = f"{address.scheme}://{host}"
        self._program = "ollama" if host in _USUAL_HOSTS else f"OLLAMA_HOST={shlex.quote(self._where)} ollama"

    def pulled(self) -> list[str]:
        try:
            response = self._http.request("GET", endpoint(self._settings.url or "", "tags"))
        except NeverSent as error:
            raise Unreachable(
                f"Ollama is not running at {self._where}.",
                details=[] if "refused" in error.message else [error.message],
                cure=f"Start it with: {self._program} serve\nIf it runs elsewhere, {_OTHER_ADDRESS}.",
            ) from None
        if not response.ok and response.status != 404:
            raise refused(response)
        models = _field(response, "models")
        if not isinstance(models, list):
            raise Unreadable(
                f"The server at {self._where} is not Ollama: it has no list of models.",
                details=[f'HTTP {response.status}: "{shorten(response.text)}"'],
                cure=f'For an OpenAI-style server, set model.kind = "openai". For Ollama, {_OTHER_ADDRESS}.',
            )
        return sorted(str(model.get("name")) for model in models if isinstance(model, dict))

    def check_model(self, name: str, pulled: list[str]) -> None:
        """Ollama is asked, since it has its own rules for case, tags and registries in a name."""
        response = self._http.request(
            "POST", endpoint(self._settings.url or "", "show"), json={"model": name}
        )
        if response.status == 404:
            raise Broken(
                f'Ollama at {self._where} has not pulled the model "{name}".',
                details=[f"It has {join(pulled) or 'no models'}."],
                cure=f"Pull it with: {self._program} pull {shlex.quote(name)}",
            )
        if not response.ok:
            raise refused(response)
        abilities = _field(response, "capabilities")
        if isinstance(abilities, list) and "completion" not in abilities:
            raise Broken(f'The model "{name}" cannot chat.', cure='Name another in "model.model".')


def _field(response: Response, key: str) -> Any:
    try:
        body = response.json()
    except Unreadable:
        return None
    return body.get(key) if isinstance(body, dict) else None
