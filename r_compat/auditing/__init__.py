"""Running a whole R script, and replaying its calls in Python."""
