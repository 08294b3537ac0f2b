"""The stages in order, the fitted state, checkpoints and the memory check."""
