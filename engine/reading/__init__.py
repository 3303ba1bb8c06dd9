"""From a file to a `Dataset`: `formats` finds the table, `layouts` detect what its columns may
mean, `resolve` weighs that into a `Schema` with every open doubt, and `build` never guesses."""
