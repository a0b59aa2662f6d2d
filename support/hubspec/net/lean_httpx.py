"""httpx, imported without its command line, which loads rich, click and pygments: a tenth of a second.

A user's own `import httpx` gets this same module, whole: `httpx.main` loads the rest when it is called.
"""

import importlib
import sys
from types import ModuleType
from typing import Any

__all__ = ["httpx"]

_COMMAND_LINE = "httpx._main"


def _main(*arguments: Any, **options: Any) -> Any:
    return importlib.import_module(_COMMAND_LINE).main(*arguments, **options)


_placeholder = ModuleType(_COMMAND_LINE)
vars(_placeholder)["main"] = _main
sys.modules.setdefault(_COMMAND_LINE, _placeholder)
try:
    import httpx
finally:
    if sys.modules[_COMMAND_LINE] is _placeholder:
        del sys.modules[_COMMAND_LINE]
