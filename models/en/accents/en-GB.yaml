title: Southern British
symbols: {
  BATH: ɑ, LOT: ɒ, CLOTH: ɒ, WHAT: ɒ, CAUGHT: ɔ, PASTA: æ, STRUT: ʌ, FOOT: ʊ, TUNE: j u, R: "", WHICH: w,
  FORCE: ɔ, NEAR: ɪ ə, HERO: ɪ ə, SQUARE: ɛ ə, CURE: ʊ ə, MARRY: æ, HURRY: ʌ ɹ, NURSE: ɜ ɹ, LETTER: ə ɹ,
  ARY: ə, ORY: ə, MISSILE: aɪ, ROSES: ɪ,
}
rules:
  - ɝ > ə ɹ
  - "ɹ > / _ C|#"
  - oʊ > əʊ
heard_as: {ɒ: ɑ, ɜ: ɝ, əʊ: oʊ}
spelling: british
words: {
  tomato: t ə m ɑ t oʊ, tomatoes: t ə m ɑ t oʊ z, schedule: ʃ ɛ d j u l, scheduled: ʃ ɛ d j u l d, vase: v ɑ z,
  herb: h NURSE b, herbs: h NURSE b z, leisure: l ɛ ʒ LETTER, zebra: z ɛ b ɹ ə, privacy: p ɹ ɪ v ə s i, z: z ɛ d,
  vitamin: v ɪ t ə m ɪ n, vitamins: v ɪ t ə m ɪ n z, garage: ɡ æ ɹ ɑ ʒ, lieutenant: l ɛ f t ɛ n ə n t, been: b i n,
  clerk: k l ɑ R k, derby: d ɑ R b i, lever: l i v LETTER, mom: m STRUT m, mommy: m STRUT m i, yogurt: j LOT ɡ LETTER t,
  advertisement: ə d v NURSE t ɪ s m ə n t, laboratory: l ə b LOT ɹ ə t ɹ i, aluminum: æ l j ə m ɪ n i ə m,
  figure: f ɪ ɡ LETTER, process: p ɹ oʊ s ɛ s, progress: p ɹ oʊ ɡ ɹ ɛ s, shone: ʃ LOT n, era: NEAR ɹ ə,
}
vocabulary: {
  lift: elevator, porridge: oatmeal, courgette: zucchini, courgettes: zucchini, draughts: checkers,
  aeroplane: airplane, launderette: laundromat, flat: apartment, flats: apartments, lorry: truck, lorries: trucks,
  petrol: gasoline, motorway: freeway, pavement: sidewalk, holiday: vacation, rubbish: garbage, biscuit: cookie,
  biscuits: cookies, sweets: candy, nappy: diaper, nappies: diapers, torch: flashlight, aubergine: eggplant,
  maths: math, chemist: pharmacy, takeaway: takeout, telly: TV, quid: bucks, loo: restroom,
  pram: stroller, trainers: sneakers, jumper: sweater, paracetamol: aspirin, mobile: cellphone,
}
