"""The packaged phone models and language packs. Data only."""
