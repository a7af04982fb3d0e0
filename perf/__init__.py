"""Speed and memory, measured against peers in one run. See docs/performance.md."""
