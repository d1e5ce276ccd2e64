"""Encoders, captioners, the detector, the vector cache and devices. All torch code lives here."""
