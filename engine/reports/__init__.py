"""An analysis as JSON, text, HTML and files."""
