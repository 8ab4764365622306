"""The pipeline of `types`: `reading`, `features`, `predicting`, `choosing` and `explaining`."""
