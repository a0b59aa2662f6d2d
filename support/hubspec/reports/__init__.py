"""Views of a run: console, JUnit, Allure results, transcript pages, and the single-file Allure report.

`live` writes them as a run happens, into a folder that `folder` prepares. Afterwards, `merged_shards`
joins the folders of a suite's shards, and `allure.publishing` turns finished runs into one Allure report.
"""
