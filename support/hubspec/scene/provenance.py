"""What a run tested, so that a later comparison can say what else has changed."""

import glob
import hashlib
import json
import platform
import subprocess
import time
from importlib import metadata
from pathlib import Path

from hubspec.judge import prompt
from hubspec.profiles import HelperModel, Options, Profile, Project
from hubspec.secrets import mask
from hubspec.targets import driver_for, settings_for

UNKNOWN = "unknown"

Facts = dict[str, str]


def what_was_tested(profile: Profile, project: Project, options: Options) -> Facts:
    """Facts by dotted name. The target adds `agent.<Name>.model` and `.transport` once it is reached."""
    repository = _folder(project, profile.target.repository) if profile.target.repository else None
    overrides = {"rounds": options.rounds, "messages": options.messages, "trials": options.trials}
    facts = {
        "time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        **_checkout("suite", project.root),
        **_checkout("target", repository),
        "profile": profile.name,
        "profile.settings": _settings_hash(profile),
        **_model(profile),
        **driver_for(profile.target.kind).configured(settings_for(profile), repository),
        **_helper("judge", profile.judge),
        **({"judge.prompt": prompt.fingerprint()} if profile.judge else {}),
        **_helper("simulated_user", profile.simulated_user),
        **_prompts(profile, [*([repository] if repository else []), project.root]),
        **{name: str(value) for name, value in overrides.items() if value is not None},
        "seed": "none" if options.seed is None else str(options.seed),
        "version.hubspec": _version("hubspec"),
        "version.behave": _version("behave"),
        "version.python": platform.python_version(),
    }
    return mask(facts)


def _version(distribution: str) -> str:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return UNKNOWN


def _folder(project: Project, path: str) -> Path:
    return project.root / Path(path).expanduser()


def _checkout(name: str, folder: Path | None) -> Facts:
    lines = _git_status(folder) if folder else []
    commit = next((line.split()[-1] for line in lines if line.startswith("# branch.oid ")), "")
    if not commit.isalnum():  # no repository, or "(initial)" in one without commits
        return {f"{name}.commit": UNKNOWN, f"{name}.dirty": UNKNOWN}
    dirty = any(not line.startswith("#") for line in lines)
    return {f"{name}.commit": commit, f"{name}.dirty": "yes" if dirty else "no"}


def _git_status(folder: Path) -> list[str]:
    """One call gives both the commit and the changes. Earlier runs' reports do not count as changes."""
    command = ["git", "--no-optional-locks", "status", "--porcelain=v2", "--branch", "--", ".", ":!reports"]
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, stdin=subprocess.DEVNULL, timeout=10)
    except (OSError, subprocess.TimeoutExpired):
        return []
    return done.stdout.decode(errors="replace").splitlines() if done.returncode == 0 else []


def _settings_hash(profile: Profile) -> str:
    """Without models, which are facts of their own: one change should show as one difference."""
    target = {**dict(profile.target), "model": None, "api_key": None}
    del target["requests_per_minute"], target["keep_alive"]  # They change nothing that is tested.
    for key in {"agents", "tools", "tool_error", "tool_declined"} - profile.target.model_fields_set:
        del target[key]  # so that a profile's hash is the one that earlier runs have
    settings = mask([target, profile.roster, dict(profile.timeouts), profile.users])
    return hashlib.sha256(json.dumps(settings, sort_keys=True, default=str).encode()).hexdigest()


def _model(profile: Profile) -> Facts:
    model = profile.model
    facts: Facts = {"model.mode": model.mode}
    if model.mode == "scripted":
        facts["model.script"] = model.script
    elif model.mode == "replay":
        facts["model.cassette"] = model.cassette or f"fixtures/cassettes/{profile.name}"
    else:
        asked_for = (profile.target.model_extra or {}).get("model")
        facts["model.name"] = str(model.model or asked_for or UNKNOWN)
        facts["model.transport"] = model.kind if model.url else UNKNOWN
    if model.options:
        facts["model.options"] = json.dumps(model.options, sort_keys=True, default=str)
    if model.fault:
        facts["model.fault"] = model.fault
    return facts


def _helper(name: str, helper: HelperModel | None) -> Facts:
    """With the address, because the same weights give different verdicts on different servers."""
    if helper is None:
        return {}
    facts = {"model": helper.model, "transport": helper.kind, "url": helper.url or "default"}
    if helper.votes > 1:
        facts["votes"] = str(helper.votes)
    return {f"{name}.{key}": value for key, value in facts.items()}


def _prompts(profile: Profile, roots: list[Path]) -> Facts:
    """Each pattern is looked for in the target's checkout, then in the project."""
    facts: Facts = {}
    for pattern in profile.target.prompts:
        found = next(filter(None, (_hashes(pattern, root) for root in roots)), {pattern: UNKNOWN})
        facts |= {f"prompt.{name}": digest for name, digest in found.items()}
    return facts


def _hashes(pattern: str, root: Path) -> Facts:
    names = glob.glob(pattern, root_dir=root, recursive=True)  # noqa: PTH207 - Path.glob refuses absolute patterns
    return {Path(name).as_posix(): _hash(root / name) for name in sorted(names) if (root / name).is_file()}


def _hash(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return UNKNOWN
