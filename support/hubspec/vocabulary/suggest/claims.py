"""A wish that only a judge can check, such as `the bot should be polite`, in the phrase that asks one."""

import re

_SPEAKER = r"(?:chat)?bot|assistant|agent|ai|it"
_SPEECH = r"reply|response|answer|message|tone"
_WISH = re.compile(
    rf"""
    (?:the\ |(?P<every>every|each)\ )?(?:(?:(?:{_SPEAKER})(?:['’]s)?\ )?(?:{_SPEECH})|{_SPEAKER})
    (?:\ (?P<modal>should|must|will|does|is))?(?P<negated>\ not|n['’]t|\ never)?
    \ (?P<rest>[^"“”<>]+?)\.?
    """,
    re.VERBOSE | re.IGNORECASE,
)
_IRREGULAR = {"be": "is", "have": "has", "do": "does", "reply": "replies", "always": "always"}


def as_claim(text: str) -> str | None:
    wish = _WISH.fullmatch(text)
    if wish is None:
        return None
    modal, claim = (wish["modal"] or "").lower(), wish["rest"]
    if modal == "is":
        claim = f"is {claim}"
    elif modal:
        verb, space, rest = claim.partition(" ")
        claim = _third_person(verb) + space + rest
    if wish["every"]:
        return f'the judge agrees that {"no" if wish["negated"] else "every"} reply "{claim}"'
    return f'the judge {"disagrees" if wish["negated"] else "agrees"} that the reply "{claim}"'


def _third_person(verb: str) -> str:
    if verb in _IRREGULAR or verb.endswith("ly"):
        return _IRREGULAR.get(verb, verb)
    if re.search(r"[^aeiou]y$", verb):
        return verb[:-1] + "ies"
    return verb + ("es" if verb.endswith(("s", "sh", "ch", "x")) else "s")
