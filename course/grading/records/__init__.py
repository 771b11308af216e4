"""What grading remembers, in the folder `records`. All other output is remade from it."""
