"""Look at a target without running scenarios.

health   `hubspec doctor`: whether a profile is ready
watch    `hubspec watch`: the state of a collaboration that was kept
"""
