"""What every task builds on: errors, data types, and operations on arrays and graphs."""
