# Where the lexicon has a cover symbol in place of the dictionary's phone. The first that fits is taken.
# The dictionary is in the accent `base`, whose file says which phone each symbol stands for.
#   guide   eSpeak NG's names for the vowel in that place, in the voice `guide_voice`
#   spelt   a regular expression that the word must hold
#   where   the phones around it, as in an accent's rules
base: en-US
guide_voice: en-gb
symbols:
  BATH: {guide: [aa, "A:"]}
  LOT: {guide: ["0", O2, O]}
  CLOTH: {guide: ["0", O2, O]}
  WHAT: {guide: ["0"]}
  CAUGHT: {guide: ["O:"]}
  PASTA: {guide: [a]}
  STRUT: {}
  CURE: {guide: ["U@"]}
  FOOT: {}
  TUNE: {guide: ["ju:"], where: t|d|n|θ|s|z _}
  FORCE: {guide: ["o@"]}
  NEAR: {guide: ["i@", "i@3"], where: _ ɹ}
  HERO: {guide: ["i@", "i@3"], where: _ ɹ}
  SQUARE: {guide: ["e@"]}
  MARRY: {guide: [a], where: _ ɹ}
  HURRY: {guide: [V], where: _ V}
  NURSE: {guide: ["3:"]}
  LETTER: {}
  ARY: {spelt: '[aeiouy].*[ae]r(y|ies|ily)$', where: _ ɹ i}
  ORY: {spelt: '[aeiouy].*or(y|ies)$', where: _ ɹ i}
  MISSILE: {guide: [aI], where: _ l}
  ROSES: {guide: [I, I2, "I#"]}
  WHICH: {spelt: ^wh, where: "# _"}
  R: {where: "_ C|#"}
# For accents with `spelling: british`: a spelling dictionary (Debian's wbritish), and what it does not tell.
british_words: /usr/share/dict/british-english
respelt: {mom: mum, moms: mums, mommy: mummy, "mom's": "mum's", aluminum: aluminium}
