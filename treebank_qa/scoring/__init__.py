"""From all evidence to one probability per word and layer, and to the estimate."""
