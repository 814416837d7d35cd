"""Speed against peers, and accuracy against the simulator's truth."""
