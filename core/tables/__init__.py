"""`Tracks`, the one record of a recording, and its table, events, summary and timeline."""
