"""Any chat endpoint, described in the profile: what to send, and where in the answer the reply is.

driver        what the paths that are set let hubspec see
settings      the profile's keys
templates     placeholders; `bodies` encodes what they fill
conversation  one conversation's requests; `login` is its user, and `history` what it sends back
events        an answer, a stream or a socket as a series of events; `socket` keeps a WebSocket open
reading       from events to pieces; `shapes` reads what one path finds
misses        signs that a path looks in the wrong place
"""

from hubspec.targets.http.driver import HttpDriver
from hubspec.targets.http.settings import HttpSettings

__all__ = ["HttpDriver", "HttpSettings"]
