"""Drawing a tracked face as only a statistical model can: simpler, exaggerated, or another's."""
