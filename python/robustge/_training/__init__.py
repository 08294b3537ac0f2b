"""The third stage: f, trained on eq. (1)."""
