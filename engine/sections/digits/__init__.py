"""The 28x28 images behind the rows, and a linear model taken apart."""
