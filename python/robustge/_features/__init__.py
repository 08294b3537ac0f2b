"""The first stage: from X and W to coordinates for each vertex."""
