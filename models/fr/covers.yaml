# Where the lexicon has a cover symbol in place of the dictionary's phone. See ../en/covers.yaml for the keys.
base: fr-FR
symbols:
  FÊTE: {spelt: '(?<!^)ê|aî', where: "_ C #"}
  MAÎTRE: {spelt: ê|aî, where: _ C ʁ|l}
  PÂTE: {spelt: '^[^a]*â[^a]*$'}
