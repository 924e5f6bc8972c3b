"""A treebank's way from its files to the gate's outcome, without pytest."""
