"""What the inspector shows, without Qt: traced fits, probes and the recent past."""
