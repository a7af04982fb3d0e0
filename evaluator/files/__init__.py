"""From a file in any format to its rows. It knows nothing of benchmarks.

opening ──▶ archives, members ──▶ formats ──▶ json_rows, delimited, parquet
"""
