"""A treebank as arrays for the models."""
