"""The Explore workspace: what the model has learned."""
