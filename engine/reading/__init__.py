"""Read a file as a `Dataset`.

`formats` parses the table, `layouts` detects what its columns may mean, `resolve` weighs that into
a `Schema` with every open question, and `build` makes the dataset without guessing.
"""
