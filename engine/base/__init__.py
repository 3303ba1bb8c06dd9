"""What every layer needs: arrays, errors, progress, translation, number formats and files."""
