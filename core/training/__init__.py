"""From annotated pictures to a model, and its evaluation."""
