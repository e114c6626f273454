"""Trains the models from labelled sites and invented ones. Only this package needs scikit-learn."""
