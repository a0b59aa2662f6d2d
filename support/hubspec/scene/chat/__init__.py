"""Talking to agents: my messages, their replies and tools, the model behind them, and the judge."""
