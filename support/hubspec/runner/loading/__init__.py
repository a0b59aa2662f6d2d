"""From parsed feature files to the cases of a run: `selecting` them, and `binding` their steps."""

from hubspec.runner.loading.loader import Inspection, inspect_files, inspect_text, load_suite

__all__ = ["Inspection", "inspect_files", "inspect_text", "load_suite"]
