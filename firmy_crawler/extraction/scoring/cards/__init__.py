"""Cards: the entries that a visitor sees on a page, and what each says about whose it is."""
