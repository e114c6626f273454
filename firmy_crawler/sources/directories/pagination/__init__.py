"""Works out how a list goes on."""
