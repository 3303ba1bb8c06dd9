"""Tables in which a row may have any number of labels."""
