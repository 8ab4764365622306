"""What a reviewer works with: the text tree, the web pages and the decisions file."""
