"""What every test shares: a throwaway project that the real commands run in, and small loopback servers.

@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    with Server(echo_bot) as bot:
        project = Project(tmp_path_factory.mktemp("project"))
        project.bot(bot.url)
        project.feature("greeting", '''
            Scenario: Echo
              When I say "hi"
              Then the reply contains "hi"
        ''')
        return project.behave()

def test_echo(ran):
    assert ran.outcome("Echo") == "passed", ran.output
"""

from harness.project import CHECKOUT, SHARED, Project, Ran, wait_until
from harness.servers import Reply, Request, Server, completion, echo_bot

__all__ = [
    "CHECKOUT",
    "SHARED",
    "Project",
    "Ran",
    "Reply",
    "Request",
    "Server",
    "completion",
    "echo_bot",
    "wait_until",
]
