"""The pages, and how each lays out its panes."""
