"""A large, simulated collection beside the `anki` library: python -m benchmarks.collection"""
