"""Figures and components."""
