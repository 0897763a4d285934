"""An RWKV-7 network that processes all of a learner's reviews in time order and adapts through its state."""
