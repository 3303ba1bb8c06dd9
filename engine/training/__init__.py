"""Fitting scikit-learn models to 28x28 images, in processes that can be stopped at once."""
