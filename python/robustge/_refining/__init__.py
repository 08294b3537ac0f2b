"""The last stage: smoothing along trusted edges, and the embedding's axes."""
