"""Parts that several panes and dialogs are built from."""
