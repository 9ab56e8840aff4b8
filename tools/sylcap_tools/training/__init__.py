"""From recorded speech to int8 phone models."""
