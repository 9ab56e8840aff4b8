title: European French
symbols: {FÊTE: ɛ, MAÎTRE: ɛ, PÂTE: a}
rules:
  - œ̃ > ɛ̃
