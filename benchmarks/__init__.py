"""Quality and speed measurements. Run each module with `python -m benchmarks.NAME DATA_FOLDER`."""
