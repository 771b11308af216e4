"""What the lessons' widgets, clips and long waits are made of. All of it outlasts the kernel."""
