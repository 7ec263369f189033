"""What models that are called directly share: the reading of their data, and their results."""
