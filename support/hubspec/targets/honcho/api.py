"""The requests of one workspace: its routes, its pages, and what each error status means."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from hubspec.errors import BadInput, Broken, Refused, Unreachable, Unreadable
from hubspec.net.http import Http, Response
from hubspec.net.statuses import rejection
from hubspec.text.wording import shorten

PAGE_SIZES = (100, 67, 41)
"""Honcho orders facts by their time alone, so a tie at a page's edge can hide one. Other edges show it."""
LAST_TRY_SECONDS = 1
"""Clean-up does not wait out a second full timeout on a server that has stopped answering."""


def checked(name: str) -> str:
    """A name that is safe in a route. Honcho itself answers some of the others with a 500."""
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,512}", name):
        raise BadInput(
            f'Honcho cannot use the name "{shorten(name)}".',
            cure="Use only the letters A to Z, digits, _ and -.",
        )
    return name


class Api:
    def __init__(self, http: Http, url: str, workspace: str) -> None:
        self.workspace = workspace
        self.is_responsive = True
        self._http, self._workspaces = http, f"{url}/v3/workspaces"

    @property
    def address(self) -> str:
        return f"{self._workspaces}/{self.workspace}"

    def create_workspace(self) -> None:
        response = self._request("POST", self._workspaces, {"id": self.workspace})
        if not response.ok:
            raise _error(response)
        if response.status != 201:  # the route is get-or-create, and what exists is not ours to delete
            raise Broken(f'{response.source} did not create the workspace "{self.workspace}" afresh.')

    def write(self, doing: str, path: str, body: Any = None, *, method: str = "POST") -> None:
        """`doing` ends the sentence "Honcho refused to ..."."""
        self._accepted(doing, self._request(method, self.address + path, body))

    @contextmanager
    def reading(
        self, what: str, path: str, body: Any = None, *, timeout: float | None = None, **params: Any
    ) -> Iterator[Any]:
        """The JSON of a GET, or with a `body` of a POST. A part that it lacks makes it Unreadable."""
        method = "GET" if body is None else "POST"
        response = self._accepted(
            f"give {what}", self._request(method, self.address + path, body, params, timeout)
        )
        try:
            yield response.json()
        except (LookupError, TypeError, AttributeError):
            raise Unreadable(
                f'{response.source} should answer with {what}, but sent "{shorten(response.text)}".'
            ) from None

    def listed(self, kind: str, field: str, filters: Mapping[str, Any] | None = None) -> Iterator[str]:
        """That field of every item, from page after page."""
        seen: set[str] = set()
        what, body = f"a list of {kind}", {"filters": filters}
        for size in PAGE_SIZES:
            page = pages = 1
            while page <= pages:
                with self.reading(what, f"/{kind}/list", body, page=page, size=size) as data:
                    items = {text(item["id"]): text(item[field]) for item in data["items"]}
                    pages, total = int(data["pages"]), int(data["total"])
                yield from (value for key, value in items.items() if key not in seen)
                seen.update(items)
                page += 1
            if len(seen) >= total:
                return
        raise Broken(f"Honcho counts {total} {kind}, but its pages show only {len(seen)} of them.")

    def create_scope(self, name: str) -> None:
        response = self._request("POST", f"{self.address}/scopes", {"id": checked(name)})
        if response.status == 404 and _detail(response) == "Not Found":  # the answer to an unknown route
            raise Broken(
                "This Honcho has no scopes.",
                cure="They came after the release 3.0.12, in commit 81d8409b. Run that or a later one.",
            )
        self._accepted("make the scope", response)

    def delete(self, path: str) -> None:
        response = self._request("DELETE", self.address + path)
        if not response.ok:
            raise Broken(
                f'The workspace "{self.workspace}" is left behind on Honcho.',
                details=[_error(response).message],
            )

    def _accepted(self, doing: str, response: Response) -> Response:
        if response.status in (400, 409, 422):
            raise Refused(f"Honcho refused to {doing}", reason=_detail(response))
        if not response.ok:
            raise _error(response)
        return response

    def _request(
        self,
        method: str,
        url: str,
        body: Any = None,
        params: Mapping[str, Any] | None = None,
        timeout: float | None = None,
    ) -> Response:
        timeout = timeout if self.is_responsive else LAST_TRY_SECONDS
        try:
            return self._http.request(method, url, json=body, params=params, timeout=timeout)
        except Unreachable:
            self.is_responsive = False
            raise


def text(value: Any) -> str:
    """For use while reading an answer, where anything else makes the answer unreadable."""
    if not isinstance(value, str):
        raise TypeError
    return value


def given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _detail(response: Response) -> str:
    """A 422 may list its faults, each with the whole of the rejected input, which is left out here."""
    try:
        detail = response.json()["detail"]
        if isinstance(detail, list):
            detail = "; ".join(f"{'.'.join(map(str, each['loc'][1:]))}: {each['msg']}" for each in detail)
    except (Unreadable, LookupError, TypeError):
        detail = response.text
    return shorten(str(detail), 300)


def _error(response: Response) -> Broken:
    return rejection(
        response,
        credentials="that api_key in the profile is an admin key: each scenario creates a workspace",
        address="the url in the profile, and that this is version 3 of Honcho's API",
        server="Honcho's log. It also answers like this when its model fails",
        reason=_detail(response),
    )
