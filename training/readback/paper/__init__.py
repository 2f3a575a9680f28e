"""The experiment of the RoBERTa-RL paper (Pan et al., 2023), character by character and on generated data."""
