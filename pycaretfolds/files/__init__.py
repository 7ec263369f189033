"""Tables from files, and files written safely."""
