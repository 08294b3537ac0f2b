"""The second stage: how likely each edge is to be genuine."""
