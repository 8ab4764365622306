"""What a reviewer works with in every task: the decisions file, and the frame of the pages."""
