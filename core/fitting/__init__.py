"""The four fitters, their features, the trace of a fit, and confidence."""
