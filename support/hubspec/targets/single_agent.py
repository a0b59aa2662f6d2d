"""Where the first release had these."""

from hubspec.conversation import ASSISTANT as AGENT
from hubspec.net.statuses import rejection
from hubspec.targets.pieces import Answer, Ask
from hubspec.targets.requests import LONGEST_REQUEST, RequestRoom
from hubspec.targets.requests import RequestSession as SingleAgentSession

__all__ = ["AGENT", "LONGEST_REQUEST", "Answer", "Ask", "RequestRoom", "SingleAgentSession", "rejection"]
