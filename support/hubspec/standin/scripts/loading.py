"""Find a script, follow `extends`, and check every pattern, template and name in it."""

from collections.abc import Collection, Iterable
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from hubspec.errors import BadInput
from hubspec.profiles import Project, read_toml, validate
from hubspec.profiles.project import STARTER
from hubspec.standin.scripts import patterns, templates
from hubspec.standin.scripts.format import PARTS, Conditional, Look, Script, ScriptRule
from hubspec.standin.scripts.reading import BUILT_IN
from hubspec.text.wording import suggest

FOLDER = "fixtures/scripts"


def load_script(name: str, project: Project) -> Script:
    """The script of that name in fixtures/scripts, or at that path."""
    return _load(_locate(name, project, beside=project.root), project, ())


def _locate(name: str, project: Project, *, beside: Path) -> Path:
    if name.endswith(".toml") or "/" in name:
        for folder in (beside, project.root, project.root / FOLDER, Path.cwd()):
            if (folder / name).is_file():
                return (folder / name).resolve()
        raise BadInput(f"There is no script at {name}.")
    if path := project.find(f"{FOLDER}/{name}.toml"):
        return path
    raise BadInput(
        f'There is no script "{name}" in {FOLDER}. {suggest(name, project.names(FOLDER, "*.toml"))}'
    )


def _load(path: Path, project: Project, children: tuple[Path, ...]) -> Script:
    if path in children:
        circle = " -> ".join(project.show(each) for each in (*children, path))
        raise BadInput(f"Scripts extend each other in a circle: {circle}.")
    own = whole = validate(Script, read_toml(path), project.show(path))
    if own.extends is not None:
        parent, shipped = _locate(own.extends, project, beside=path.parent), STARTER / FOLDER / path.name
        if parent == path and shipped.is_file():
            parent = shipped  # a project's "default" may build on the "default" that it hides
        whole = own.on_top_of(_load(parent, project, (*children, path)))
    _Check(whole, project.show(path)).run(own)
    return whole


class _Check:
    def __init__(self, whole: Script, source: str) -> None:
        self._whole, self._source = whole, source
        self._sources = {*PARTS, "message", *whole.captures}

    def run(self, own: Script) -> None:
        for name, looks in own.captures.items():
            self._capture(f"captures.{name}", name, looks)
        self._no_circle()
        for number, stage in enumerate(own.stages, 1):
            self._conditions(f"stages.{number}", stage)
        for number, rule in enumerate(own.rules, 1):
            self._rule(f"rules.{number}", rule)
        for pattern in (*own.replay.ignore, own.replay.keep_names):
            self._pattern("replay", pattern)

    def _capture(self, key: str, name: str, looks: Iterable[Look]) -> None:
        if name in (*PARTS, "stage", "others"):
            raise self._error(key, "takes a name that is built in. Choose another.")
        for look in looks:
            self._known(key, [look.source], self._sources)
            self._pattern(key, look.pattern)
            self._pattern(key, look.drop)

    def _no_circle(self) -> None:
        reads = {
            name: [
                read
                for look in looks
                for read in (look.source, *patterns.placeholders(f"{look.pattern} {look.drop}"))
            ]
            for name, looks in self._whole.captures.items()
        }
        try:
            TopologicalSorter(reads).prepare()
        except CycleError as error:
            raise self._error(
                "captures", f"read each other in a circle: {' -> '.join(error.args[1])}."
            ) from None

    def _conditions(self, key: str, item: Conditional) -> None:
        for word, conditions in (("when", item.when), ("unless", item.unless)):
            self._known(f"{key}.{word}", conditions, self._sources)
            for source, pattern in conditions.items():
                self._pattern(f"{key}.{word}.{source}", pattern)

    def _rule(self, key: str, rule: ScriptRule) -> None:
        self._conditions(key, rule)
        self._pattern(f"{key}.text", rule.text)
        if rule.stage is not None:
            self._known(f"{key}.stage", [rule.stage], self._whole.stage_names)
        for word, template in (("reply", rule.reply), ("arguments", rule.arguments)):
            try:
                names = templates.names_in(template) if isinstance(template, str) else ()
            except ValueError as error:
                raise self._error(f"{key}.{word}", f"is not a valid template: {error}.") from None
            self._known(f"{key}.{word}", sorted(names), {*self._sources, *BUILT_IN})

    def _pattern(self, key: str, pattern: str | None) -> None:
        if pattern is None:
            return
        self._known(key, patterns.placeholders(pattern), self._sources)
        if flaw := patterns.flaw(pattern):
            raise self._error(key, f"is not a valid regular expression: {flaw}.")

    def _known(self, key: str, names: Iterable[str], known: Collection[str]) -> None:
        for name in names:
            if name not in known:
                raise self._error(
                    key, f'names "{name}", which the script does not define. {suggest(name, known)}'
                )

    def _error(self, key: str, complaint: str) -> BadInput:
        return BadInput(f'{self._source}: "{key}" {complaint}'.rstrip())
