"""`firmy ui`: a thin layer over the commands and the store."""
