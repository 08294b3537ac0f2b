"""Robust graph embedding for graphs whose edges can't be trusted."""
