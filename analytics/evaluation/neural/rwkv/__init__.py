"""One RWKV-7 network that reads all of a learner's reviews in time order, and adapts by its state."""
