"""Scoring the cycles of a test: arrays in, results out."""
