"""Reading posts from files, and writing results to them."""
