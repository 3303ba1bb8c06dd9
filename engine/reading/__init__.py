"""From a file to `Predictions`: `formats` finds the table, `interpret` what its columns mean."""
