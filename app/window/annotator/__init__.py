"""The Annotate workspace: from pictures to a trained model."""
