"""What belongs to one lesson alone, in a folder named after its topic."""
