"""A running practice hub, for profiles that attach, and ways to come between it and hubspec."""

import contextlib
import socket
import threading
from urllib.parse import urlsplit

import httpx

from harness.servers import Reply

ROSTER = '[roster]\nArchitect = "SoftwareArchitect"\nBackend = "BackendEngineer"\n'


class RunningHub:
    def __init__(self, project, *options, **env):
        env = {"NEURAL_JUNKIE_RATE_LIMIT": "0", "NEURAL_JUNKIE_DEBUG": "1", **env}
        self.process = project.start("hubspec", "serve", "--port", "0", *options, env=env)
        self.url = self.process.stdout.readline().split()[-1]
        self.client = httpx.Client(base_url=self.url, trust_env=False, verify=False)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.client.close()
        self.process.terminate()
        self.process.finish()

    def call(self, method, path, **options):
        """As another user of the hub."""
        login = self.client.post("/api/auth/session", json={"username": "someone-else"})
        headers = {"X-NJ-Session": login.json()["token"]}
        return self.client.request(method, path, headers=headers, **options).json()

    def relay(self, request):
        """What the hub answers to a request that a `Server` received. No WebSocket gets through this way."""
        if request.path.startswith("/ws"):
            return Reply("no sockets here", 403)
        headers = {name: value for name, value in request.headers.items() if name.lower() != "host"}
        response = self.client.request(request.method, request.path, headers=headers, content=request.body)
        return Reply(response.content, response.status_code)


def attach(project, url, target="", timeouts='reply = "20s"', *, name="attached"):
    """Makes the hub at `url` the default target."""
    project.env["HUBSPEC_PROFILE"] = name
    head = f'[target]\nkind = "hub"\nurl = "{url}"\nrate_limit = false\n{target}\n'
    project.profile(name, f'{head}{ROSTER}[timeouts]\nquiet = "150ms"\n{timeouts}\n')


@contextlib.contextmanager
def dropping_sockets(url):
    """The address of a relay that cuts each WebSocket at its first frame."""
    address = urlsplit(url)

    def pump(source, sink):
        with contextlib.suppress(OSError):
            upgraded = False
            while (data := source.recv(65536)) and not upgraded:
                upgraded = data.startswith(b"HTTP/1.1 101")
                sink.sendall(data)
        for end in (source, sink):
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def accept(server):
        with contextlib.suppress(OSError):
            while True:
                near, far = server.accept()[0], socket.create_connection((address.hostname, address.port))
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=pump, args=ends, daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=accept, args=(server,), daemon=True).start()
        yield f"http://127.0.0.1:{server.getsockname()[1]}"
