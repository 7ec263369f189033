"""The resampling loop, its workers and its scores. It knows no model."""
