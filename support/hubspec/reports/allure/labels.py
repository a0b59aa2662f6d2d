"""From a scenario's tags to Allure's labels and links."""

import functools
from types import SimpleNamespace

Entries = tuple[dict[str, str], ...]

_SEVERITIES = frozenset(("blocker", "critical", "normal", "minor", "trivial"))


@functools.cache
def labels_and_links(tags: tuple[str, ...]) -> tuple[Entries, Entries]:
    """What allure-behave makes of `tags`. It is slow to import, so it is asked only about tags of its own."""
    if any(tag.startswith("allure") or tag in _SEVERITIES for tag in tags):
        return _ask_allure_behave(tags)
    plain = ({"name": "tag", "value": tag} for tag in sorted(set(tags)))
    return ({"name": "severity", "value": "normal"}, *plain), ()


def _ask_allure_behave(tags: tuple[str, ...]) -> tuple[Entries, Entries]:
    from allure_behave.utils import scenario_labels, scenario_links

    # It would overlook the tags of a Rule, so all are given as the scenario's own.
    scenario = SimpleNamespace(tags=list(tags), feature=SimpleNamespace(tags=[]))
    labels = scenario_labels(scenario)
    links = scenario_links(scenario, issue_pattern=None, link_pattern=None)
    return (
        tuple({"name": label.name, "value": getattr(label.value, "value", label.value)} for label in labels),
        tuple({"type": link.type, "name": link.name, "url": link.url} for link in links),
    )
