"""Grew requests."""
