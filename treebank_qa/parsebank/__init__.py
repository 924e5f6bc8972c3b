"""Automatically parsed text as evidence about a treebank."""
