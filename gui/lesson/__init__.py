"""What Learn holds: the lesson, typed counts and the glossary."""
