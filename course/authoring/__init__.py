"""An instructor's side of the lessons: starting one, building it, and handing it out."""
