"""Audio in: files, pipes and the microphone, all turned into 16 kHz mono."""
