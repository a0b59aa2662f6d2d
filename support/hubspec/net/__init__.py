"""One HTTP exchange with limits on time and size, its stream formats, and what its error statuses mean."""
