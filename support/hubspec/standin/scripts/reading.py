"""A script applied to one prompt: who asks, at which stage, and what the rules answer."""

import json
from dataclasses import dataclass
from typing import Any

from hubspec.conversation import ToolCall
from hubspec.errors import Broken
from hubspec.protocols.forms import ModelAnswer, Prompt
from hubspec.standin.scripts import patterns, templates
from hubspec.standin.scripts.format import Conditional, Look, Script, ScriptRule, ScriptStage
from hubspec.text.wording import shorten

BUILT_IN = ("agent", "stage", "participants", "others", "message")
"""What any template can use, whatever the script captures."""

Value = str | list[str]


@dataclass(frozen=True, slots=True)
class Question:
    """A prompt, and what a script makes of it."""

    prompt: Prompt
    agent: str = ""
    stage: str = ""
    background: bool = False
    participants: tuple[str, ...] = ()
    message: str = ""
    """The words to be answered, without what the target wraps around them."""

    @property
    def others(self) -> str:
        """The other participants, as @mentions."""
        return " and ".join(f"@{name}" for name in self.participants if name != self.agent)

    def __str__(self) -> str:
        agent = f"{self.agent}'s" if self.agent else "the"
        return f"{agent} {self.stage or 'model'} call"


class ScriptedCall:
    def __init__(self, script: Script, prompt: Prompt, asker: str | None = None) -> None:
        """`asker` is what the stand-in finds by itself. On a team, that counts before a stage's `agent`."""
        self._script = script
        self._values: dict[str, Value] = dict(_parts(prompt))
        if asker is not None:
            self._values["agent"] = self._text("agent") or asker
        self.stage = next(filter(self._holds, script.stages), None) or ScriptStage.model_construct(name="")
        self.question = Question(
            prompt,
            agent=self._text("agent") or (self.stage.agent if asker is None else ""),
            stage=self.stage.name,
            background=self.stage.background,
            participants=tuple(self._text("participants").splitlines()),
            message=self._text("message"),
        )

    def answer(self) -> ModelAnswer | None:
        """What the first matching rule says."""
        rule = next(filter(self._applies, self._script.rules), None)
        if rule is None:
            return None
        if rule.error is not None:
            return ModelAnswer("the script makes this call fail", status=rule.error, delay=rule.delay)
        text = templates.render(rule.reply or "", self._variable)
        if text and self.question.prompt.schema is not None:
            text = templates.as_json(text, self.question.prompt.schema)
        calls = () if rule.tool is None else (ToolCall(rule.tool, self._arguments(rule)),)
        return ModelAnswer(
            text, tool_calls=calls, delay=rule.delay, hangs=rule.hang, hands_over_to=rule.hand_over
        )

    def _applies(self, rule: ScriptRule) -> bool:
        question = self.question
        return (
            rule.stage in (None, question.stage)
            and (rule.agent is None or rule.agent.casefold() == question.agent.casefold())
            and (rule.text is None or patterns.is_in(f"(?i){self._filled(rule.text)}", question.message))
            and self._holds(rule)
        )

    def _holds(self, item: Conditional) -> bool:
        return all(map(self._is_found, item.when.items())) and not any(
            map(self._is_found, item.unless.items())
        )

    def _is_found(self, condition: tuple[str, str]) -> bool:
        source, pattern = condition
        return patterns.is_in(self._filled(pattern), self._text(source))

    def _arguments(self, rule: ScriptRule) -> dict[str, Any]:
        if not isinstance(rule.arguments, str):
            return rule.arguments
        text = templates.render(rule.arguments, self._variable)
        try:
            arguments = json.loads(text)
        except ValueError:
            arguments = None
        if not isinstance(arguments, dict):
            raise Broken(
                f'The script\'s arguments for "{rule.tool}" should be a JSON object: {shorten(text)}'
            )
        return arguments

    def _variable(self, name: str) -> Any:
        return getattr(self.question, name) if name in BUILT_IN else self._value(name)

    def _filled(self, pattern: str) -> str:
        return patterns.fill(pattern, self._text)

    def _text(self, name: str) -> str:
        value = self._value(name)
        return value if isinstance(value, str) else "\n".join(value)

    def _value(self, name: str) -> Value:
        """A part, or a capture: what the first of its looks to find anything finds."""
        if name not in self._values:
            value: Value = ""
            for look in self._script.captures.get(name, ()):
                if value := self._find(look):
                    break
            self._values[name] = value or (self._values["last"] if name == "message" else value)
        return self._values[name]

    def _find(self, look: Look) -> Value:
        matches = patterns.find(self._filled(look.pattern), self._text(look.source))
        if look.drop is not None:
            drop = self._filled(look.drop)
            matches = (patterns.substitute(drop, "", match) for match in matches)
        found = filter(None, map(str.strip, matches))
        return list(dict.fromkeys(found)) if look.all else next(found, "")


def _parts(prompt: Prompt) -> dict[str, str]:
    entries, asked = prompt.entries, prompt.asked
    return {
        "system": prompt.system,
        "last": entries[asked].text,
        "prompt": prompt.text,
        "tools": "\n".join(prompt.tools),
        "called": "\n".join(prompt.called),
        "tool_results": "\n".join(entry.text for entry in entries[asked + 1 :] if entry.role == "tool"),
        "format": prompt.schema_name or ("" if prompt.schema is None else "json"),
    }
