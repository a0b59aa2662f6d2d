"""Allure: a run's results in its format, and the report that is built from them."""
