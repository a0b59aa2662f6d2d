"""What `runner = "hubspec.runner:Runner"` names."""

import io
import sys
import time
import traceback
from typing import Any

from behave.runner import ModelRunner

from hubspec.errors import HubspecError
from hubspec.runner.behave.project_code import reunite_registries
from hubspec.secrets import mask


class Runner(ModelRunner):  # type: ignore[misc]
    def __init__(self, config: Any) -> None:
        super().__init__(config)
        # behave announces its runner between this call and `run`, which would spoil `-f json`.
        self._stdout, sys.stdout = sys.stdout, io.StringIO()

    def run(self) -> bool:
        """Whether the run failed."""
        started, sys.stdout = time.time(), self._stdout
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")  # a console may lack a reply's emoji
        reunite_registries()
        try:
            # Imported here, so that Ctrl-C while hubspec loads gets the message below and no traceback.
            from hubspec.runner.session import run_suite

            return run_suite(self.config, started) != 0
        except HubspecError as error:
            print(mask(str(error)), file=sys.stderr)
        except KeyboardInterrupt:
            print("Interrupted before any scenario ran.", file=sys.stderr)
        except Exception:  # behave would print it with its secrets
            print(mask(traceback.format_exc()), file=sys.stderr)
        return True
