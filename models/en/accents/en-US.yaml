title: General American
symbols: {
  BATH: æ, LOT: ɑ, CLOTH: ɔ, WHAT: ʌ, CAUGHT: ɑ, PASTA: ɑ, STRUT: ʌ, FOOT: ʊ, TUNE: u, R: ɹ, WHICH: w,
  FORCE: ɔ, NEAR: ɪ, HERO: i, SQUARE: ɛ, CURE: ʊ, MARRY: ɛ, HURRY: ɝ, NURSE: ɝ, LETTER: ɝ,
  ARY: ɛ, ORY: ɔ, MISSILE: ə, ROSES: ə,
}
