"""What is true of flying, whatever the simulator: actions, clearances, charts, performance and separation."""
