"""One class against the rest: sorted scores, and every figure that follows from them."""
