"""Czech municipalities, districts and regions, and which of them an address or a typed name means."""
