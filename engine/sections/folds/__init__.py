"""A model on each split or fold."""
