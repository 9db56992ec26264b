"""Play with hidden information: what one seat knows, the worlds that fit it, and search over them."""
