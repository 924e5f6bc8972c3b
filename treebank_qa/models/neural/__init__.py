"""A pretrained encoder, and the network that reads it. Needs the extra `thorough`."""
