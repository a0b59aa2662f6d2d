"""A LangGraph server: `langgraph dev`, or a deployment. Each conversation is a thread of its own."""

from hubspec.targets.langgraph.driver import LangGraphDriver

__all__ = ["LangGraphDriver"]
