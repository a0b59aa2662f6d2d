"""A real `hubspec studio` in a project of its own, and a bot for it to talk to."""

import threading

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from harness import Project, Server, completion, echo_bot, wait_until


class Studio:
    def __init__(self, project):
        self.project = project
        self.process = project.start("hubspec", "studio", "--no-open")
        line = self.process.stdout.readline()
        assert "#token=" in line, self.process.finish().output
        self.address = line.split()[-1]
        self.url, self.token = self.address.split("/#token=")
        self.http = httpx.Client(base_url=self.url, trust_env=False, timeout=120)

    def post(self, action, **values):
        return self.http.post(
            f"/api/{action}", json=values, headers={"Authorization": f"Bearer {self.token}"}
        )

    def ask(self, action, **values):
        response = self.post(action, **values)
        assert response.status_code == 200, response.text
        return response.json()

    def events(self, run, until="end"):
        """Those so far, once there is one of the kind `until`, or the run is over."""

        def so_far():
            progress = self.ask("progress", run=run["id"], after=0)
            has_come = until != "end" and any(event["event"] == until for event in progress["events"])
            return (progress["over"] or has_come) and progress["events"]

        return wait_until(so_far, 120)

    def close(self):
        self.http.close()
        self.process.terminate()
        return self.process.finish()


class Bot:
    """Echoes, but holds its answer to "wait" until it is let go."""

    def __init__(self):
        self.let_go = threading.Event()

    def __call__(self, request):
        if request.method == "POST" and request.json["messages"][-1]["content"] == "wait":
            self.let_go.wait(120)
            return completion(request, "Thank you for waiting")
        return echo_bot(request)


@pytest.fixture(scope="module")
def bot():
    bot = Bot()
    with Server(bot) as server:
        bot.url = server.url
        yield bot
        bot.let_go.set()


@pytest.fixture(scope="module")
def studio(tmp_path_factory, bot):
    project = Project(tmp_path_factory.mktemp("project"))
    project.bot(bot.url)
    project.env |= {"PATH": "", "XDG_CACHE_HOME": str(project.root / "cache")}  # a machine without Node.js
    studio = Studio(project)
    yield studio
    if studio.process.poll() is None:
        ended = studio.close()
        assert (ended.code, ended.stderr) == (0, "")


@pytest.fixture(scope="module")
def tab(chromium, studio):
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        tab = browser.new_page(viewport={"width": 1366, "height": 768})
        tab.set_default_timeout(60_000)
        tab.faults = []
        tab.on("pageerror", lambda error: tab.faults.append(str(error)))
        tab.on("console", lambda line: "Policy" in line.text and tab.faults.append(line.text))
        tab.on("request", lambda sent: sent.url.startswith(studio.url) or tab.faults.append(sent.url))
        tab.goto(studio.address)
        yield tab
        browser.close()


@pytest.fixture
def page(tab):
    """No test may raise an error in the page, break its policy, or ask anything of another server."""
    yield tab
    assert tab.faults == []
