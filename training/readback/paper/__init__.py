"""The experiment of the RoBERTa-RL paper, character by character and on generated data."""
