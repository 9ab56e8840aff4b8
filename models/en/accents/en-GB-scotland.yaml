title: Scottish
like: en-GB
symbols: {
  BATH: æ, LOT: ɔ, CLOTH: ɔ, WHAT: ɔ, FOOT: u, R: ɹ, WHICH: h w,
  FORCE: oʊ, NEAR: i, HERO: i, SQUARE: eɪ, CURE: u, NURSE: ʌ ɹ,
}
rules:
  - ɝ > ə ɹ
  - ʊ > u
vocabulary: {wee: little, aye: yes, bairn: child, bairns: children, outwith: outside, loch: lake}
