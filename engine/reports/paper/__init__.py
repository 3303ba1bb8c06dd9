"""The table and the methods of a diagnostic accuracy study."""
