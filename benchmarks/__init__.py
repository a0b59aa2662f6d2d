"""hubspec's speed targets, measured through the real `behave` command. `make bench` runs them all.

rows        what is measured, and the target for each figure
projects    the throwaway suites that are run
logs        a made-up log of an airline's agent, and rules on it
processes   what one command costs, and medians of several
server      the OpenAI-style server that they talk to
bare_loop   the same conversations with nothing but httpx
"""
