"""What is joined to a record at export."""
