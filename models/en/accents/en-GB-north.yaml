title: Northern English
like: en-GB
symbols: {BATH: æ, STRUT: ʊ, HURRY: ʊ ɹ}
rules:
  - ɝ > ə ɹ
  - "ɹ > / _ C|#"
words: {
  "can't": k ɑ n t, half: h ɑ f, calf: k ɑ f, rather: ɹ ɑ ð LETTER, banana: b ə n ɑ n ə, one: w LOT n, none: n LOT n,
  nothing: n LOT θ ɪ ŋ,
}
vocabulary: {nowt: nothing, owt: anything, summat: something, aye: yes}
