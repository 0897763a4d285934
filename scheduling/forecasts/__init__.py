"""This package predicts how much study each desired retention would cost over the next year."""
