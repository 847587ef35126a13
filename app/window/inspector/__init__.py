"""The Inspect workspace: one fit, step by step."""
