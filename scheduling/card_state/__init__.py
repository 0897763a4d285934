"""This package reads, stores and rebuilds the memory states of cards, and computes recall from them."""
