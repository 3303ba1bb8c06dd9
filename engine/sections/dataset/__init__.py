"""What is being judged, in plain sentences."""
