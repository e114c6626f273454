"""The spiders: each only discovers sites, and their base class crawls them."""
