"""Opening, combining and saving: the only layer that ties a dataset to its files."""
