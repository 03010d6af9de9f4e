"""Times perch beside its peers on recordings of real workloads. See docs/performance.md."""
