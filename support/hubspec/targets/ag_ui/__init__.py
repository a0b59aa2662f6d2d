"""Any AG-UI endpoint. It may keep nothing, so each request carries the messages and the state."""

from hubspec.targets.ag_ui.driver import AgUiDriver

__all__ = ["AgUiDriver"]
