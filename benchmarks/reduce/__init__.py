"""The reductions: rows.py has the workloads, and cpu.py and cuda.py their peers."""
