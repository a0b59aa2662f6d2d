"""Which needs a target meets. That follows from what its driver sees and which protocols it implements."""

from collections.abc import Iterable, Set

from hubspec.conversation import Sight
from hubspec.profiles import Need
from hubspec.targets import capabilities, learning, memory

BY_SIGHT = {Sight.TOOL_CALLS: Need.TOOL_CALLS, Sight.TOOL_ARGUMENTS: Need.TOOL_ARGUMENTS}
BY_PROTOCOL: dict[type, tuple[Need, ...]] = {
    capabilities.Chat: (Need.CHAT,),
    capabilities.NamedRooms: (Need.CHANNELS,),
    capabilities.Commands: (Need.COMMANDS,),
    capabilities.Routing: (Need.INTENT, Need.CHAT_MODE),
    capabilities.Interjections: (Need.INTERJECT,),
    capabilities.MessageDetails: (Need.MESSAGE_DETAILS,),
    capabilities.ToolResults: (Need.TOOL_RESULTS,),
    capabilities.FileChanges: (Need.WORKSPACE, Need.SHARED_DISK),
    capabilities.Collaborations: (Need.COLLABORATION, Need.PLAN_APPROVAL, Need.BOUND_WORKSPACE),
    learning.Learnings: (Need.LEARNING,),
    memory.Memory: (Need.MEMORY,),
}


def needs_met(sights: Set[Sight], parts: Iterable[type] = ()) -> frozenset[Need]:
    done = (needs for part in parts for protocol, needs in BY_PROTOCOL.items() if issubclass(part, protocol))
    return frozenset(
        [*(need for needs in done for need in needs), *(BY_SIGHT[each] for each in sights & BY_SIGHT.keys())]
    )
