"""What one threshold does to two classes."""
