"""What phrases need of a target, where several modules need the same."""

from hubspec.profiles import Need

CHAT = [Need.CHAT]
TEAMWORK = [Need.COLLABORATION]
PROPOSALS = [Need.WORKSPACE]
ON_DISK = [Need.WORKSPACE, Need.SHARED_DISK]
DETAILS = [Need.MESSAGE_DETAILS]
MEMORY = [Need.MEMORY]
