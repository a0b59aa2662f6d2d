"""The manual lists the faults and the defects that there are."""

import re
import tomllib

from harness import CHECKOUT
from hubspec import practice
from hubspec.mutate.faults import RECORDED_FAULTS
from hubspec.standin import faults as model


def read(name):
    return (CHECKOUT / name).read_text(encoding="utf-8")


def test_every_fault_of_the_hub_is_listed_with_its_description():
    section = read("docs/practice-hub.md").partition("## Faults")[2]
    listed = dict(re.findall(r"^\| `(.+?)` \| (.+) \|$", section, re.M))
    assert listed == {name: fault.description for name, fault in practice.FAULTS.items()}


def test_every_fault_in_a_recording_is_listed_with_its_description():
    section = read("docs/reliability.md").partition("### Faults in a recording")[2].partition("###")[0]
    listed = dict(re.findall(r"^\| `(.+?)` \| (.+) \| .+ \|$", section, re.M))
    assert listed == {name: fault.description for name, fault in RECORDED_FAULTS.items()}


def test_no_two_faults_share_a_name():
    names = [*practice.FAULTS, *model.FAULTS, *RECORDED_FAULTS]
    assert len(set(names)) == len(names)


def test_every_known_failure_of_the_rules_is_listed_beside_a_control():
    known = tomllib.loads(read("profiles/neural-junkie-launched.toml"))["known_failures"]
    rows = re.findall(
        r"^\| `(\w+\.feature)` \| (.+?) \| .+ \| (.+?) \|$", read("docs/neural-junkie.md"), re.M
    )
    in_rules = {each["scenario"] for each in known if each["file"].startswith("features/rules/")}
    assert {scenario for _, scenario, _ in rows} == in_rules
    for file, _, control in rows:
        assert control not in in_rules
        assert re.search(rf": {re.escape(control)}$", read(f"features/rules/{file}"), re.M)
