"""Rules that choose a threshold, their guarantees, and what to expect of them."""
