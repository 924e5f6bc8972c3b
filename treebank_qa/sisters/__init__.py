"""Where treebanks that should be annotated alike are not."""
