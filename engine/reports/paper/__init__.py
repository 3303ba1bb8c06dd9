"""The tables, figures and methods of a diagnostic accuracy study."""
