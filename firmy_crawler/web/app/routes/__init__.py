"""What the page asks of the app, a module for each screen."""
