"""Views of a run: console, JUnit, Allure results, transcript pages, and the single-file Allure report.

`prepare_folder` and `open_reports` serve a run as it happens. `hubspec.reports.allure.publishing` turns
finished runs into one Allure report, merging shards on the way.
"""

from hubspec.reports.folder import prepare_folder
from hubspec.reports.live import Reports, open_reports

__all__ = ["Reports", "open_reports", "prepare_folder"]
