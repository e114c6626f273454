"""Works out whose each value is, and in what role."""
