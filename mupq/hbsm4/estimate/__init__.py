"""What is computed without running firmware: counts of work, rates, and the sets that fit."""
