"""The cleaning loop, run by a simulated user who knows the true values."""
