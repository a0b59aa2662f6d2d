"""Check a profile's [model] table before a run, without starting anything."""

from hubspec.errors import BadInput
from hubspec.profiles import ModelSettings, Project
from hubspec.standin.cassettes import CassetteStore
from hubspec.standin.faults import FAULTS
from hubspec.standin.scripts import Script, load_script
from hubspec.text.wording import suggest


def check_model(settings: ModelSettings, project: Project, profile_name: str) -> Script:
    """Raise BadInput unless a stand-in can work with these settings. Gives its script."""
    if settings.fault is not None and settings.fault not in FAULTS:
        raise BadInput(f'There is no model fault "{settings.fault}". {suggest(settings.fault, FAULTS)}')
    if settings.mode in ("live", "record") and settings.url is None:
        raise BadInput(
            f'The profile "{profile_name}" has model.mode "{settings.mode}", which needs "model.url": '
            "the address of the real model."
        )
    if settings.mode == "record" and settings.fault is not None:
        raise BadInput('"model.fault" cannot be used while recording, since it would spoil the cassettes.')
    store = CassetteStore.of(settings, project, profile_name)
    if settings.mode == "record":
        store.check_writable()
    if settings.mode == "replay":
        store.check_readable()
    return load_script(settings.script, project)
