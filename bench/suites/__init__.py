"""Each module here has `cases(bench)`, which yields what to time."""
