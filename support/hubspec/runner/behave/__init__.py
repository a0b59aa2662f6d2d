"""All that relies on behave's private names: its model, context, hooks, step registry and formatters."""
