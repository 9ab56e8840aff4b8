# The rules of the grammar pass. docs/french.md says how to read them. `sylcap-tools pack` compiles them, and tunes
# what it costs to break each.

# A word is swapped only for one that is this likely.
sure: 0.75

# Forms are written with m or f, s or p, and 1, 2 or 3; what is not written is free, and a comma means "or".
# A word listed here has only these readings, unless it is in `also_open`. Lexique383 gives those of the rest.
words:
  det: {
    ms3: le un ce cet du aucun nul quel tout, fs3: la une cette ma ta sa aucune nulle quelle toute,
    s3: l' mon ton son notre votre leur chaque quelque,
    p3: les des ces mes tes ses nos vos leurs plusieurs quelques, mp3: certains quels tous, fp3: certaines quelles toutes,
  }
  some: {p3: de d'}  # as in de grands arbres
  prep_det: {ms3: au du, p3: aux des}
  number: {p3: deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze seize vingt trente
    quarante cinquante soixante cent cents mille}
  prep: {any: à de d' en dans par pour sur sous avec sans chez vers contre entre depuis pendant avant après devant derrière
    parmi selon malgré dès durant envers jusqu' jusque voici voilà comme}
  subject: {s1: je j', s2: tu, ms3: il, fs3: elle, mp3: ils, fp3: elles, p1: nous, p2: vous, s3: on, "3": c' ce ç'}
  inverted: {s1: -je, s2: -tu, ms3: -il -t-il, fs3: -elle -t-elle, mp3: -ils, fp3: -elles, p1: -nous, p2: -vous,
    s3: -on -t-on, "3": -ce}
  pronoun: {
    ms3: cela ça ceci celui celui-ci celui-là chacun quelqu'un rien personne tout lui un quoi lequel,
    fs3: celle celle-ci celle-là chacune elle une laquelle, s1: moi, s2: toi, p1: nous, p2: vous,
    mp3: ceux ceux-ci ceux-là eux tous certains beaucoup plusieurs lesquels, fp3: celles celles-ci elles toutes lesquelles,
  }
  object: {ms: le, fs: la, s: l' me m' te t', p: les nous vous}
  clitic: {any: ne n' se s' y en lui leur}
  adverb: {any: pas plus bien tout aussi ici là beaucoup que qu'}
  degree: {any: très si trop plus moins aussi assez fort tout}
  and: {any: et ou ni}
  but: {any: mais car or puis donc}
  that: {any: que qu' dont où}
  when: {any: si s' quand lorsque lorsqu' puisque puisqu' quoique quoiqu' comme parce pourquoi comment combien}
  who: {any: qui}
  have: {s3: a}
also_open: [ton, son, personne, or, car, bien, pas, si, neuf, sous, vers, entre, contre, devant, avant, durant, derrière,
  tu, puis, certains, certaines, nul, nulle, lui, fort, trop, moins, assez]

# These verbs are kinds of their own.
verbs:
  be: être sembler paraître devenir rester demeurer
  have: avoir

# What the parser remembers, and its value as a sentence starts. `outer` is the subject of a clause that waits for its
# verb while another runs, and `object` is what a participle after avoir agrees with.
registers: {group: any, head: any, subject: any, object: ms, outer: none}

# After each of these kinds, any kind but those named is most unlikely. This is what tells a word's readings apart.
follows:
  object clitic: object clitic verb be have inf ppr been adverb
  subject: object clitic verb be have
  det prep_det: noun name adj number det degree adverb pronoun
  early: noun name adj number and prep prep_det end who that be verb have det but
  prep: noun name adj pp number det prep_det prep degree adverb pronoun inf ppr been object clitic who that when
  degree: adj pp adverb degree prep prep_det det that end and but
  who: object clitic verb be have subject adverb prep prep_det det degree inf end

# The first rule that fits a word is used. The parser starts at the first of the places.
places: [open, fronted, subject, waiting, be, have, verb, object, rest, inverted, late, again]
rules:
  - {word: some, in: open again, set: group = word; head = word; subject = word, go: subject, as: det}
  - {word: some, cost: 12}
  - {word: degree, after: det prep_det number early prep, as: same}
  - {word: adverb, as: same}

  # Inside a noun group
  - {word: adj pp, after: det prep_det number early, in: subject, agree: group, set: group & word; head = group; subject = group, as: early}
  - {word: adj pp, after: det prep_det number early, agree: group, set: group & word, as: early}
  - {word: noun name number det, after: det prep_det number early, in: subject, agree: group, set: group & word; head = group; subject = group}
  - {word: noun name number det, after: det prep_det number early, in: late, agree: group, set: group & word; head = group}
  - {word: noun name number det, after: det prep_det number early, in: object, agree: group, set: group & word; head = group}
  - {word: noun name number det, after: det prep_det number early, agree: group, set: group & word}
  - {word: adj, after: prep, set: group = word, as: early}
  - {word: noun name number det pronoun, after: prep, set: group = word}
  - {word: name, after: noun name}

  # Adjectives and participles
  - {word: pp, in: have, agree: object, set: group = word, go: verb}
  - {word: been, in: have, go: be}
  - {word: adj pp, in: inverted, agree: subject, set: subject & word; group = word}
  - {word: adj pp, in: be, agree: subject, set: subject & word; group = word}
  - {word: adj pp, after: been, agree: subject head}
  - {word: adj pp, in: open, set: group = word, go: fronted}
  - {word: adj pp, in: again, agree: group head subject, go: rest}
  - {word: adj pp, agree: group head subject}

  # Prepositions and infinitives
  - {word: prep prep_det, in: open fronted, set: group = word, go: fronted}
  - {word: prep prep_det, in: subject waiting, set: group = word, go: waiting}
  - {word: prep prep_det, set: group = word, go: rest}
  - {word: inf ppr been, in: open, set: subject = s3; group = any, go: fronted}
  - {word: inf ppr been, in: subject waiting, set: group = any, go: waiting}
  - {word: inf ppr been, in: fronted, set: group = any}
  - {word: inf ppr been, set: group = any, go: verb}

  # A new noun group, or a pronoun
  - {word: subject, after: that, set: subject = word; group = any; head = any, go: subject}
  - {word: subject, set: subject = word; group = any; head = any; object = ms, go: subject}
  - {word: inverted, after: verb be have, in: inverted, agree: subject, set: subject & word, go: verb}
  - {word: inverted, agree: subject, set: subject & word}
  - {word: object, holding: outer}
  - {word: object, set: object = word; object | ms}
  - {word: det number noun name pronoun, after: inf ppr, in: fronted waiting, set: group = word}
  - {word: det number noun name pronoun, after: and, in: subject waiting, set: group = word; head = p3; subject | p3, go: waiting}
  - {word: det, after: noun adj, in: subject, set: group = word; head = word; subject = word}  # ce matin les enfants
  - {word: det number noun name pronoun, in: subject waiting, set: group = word, go: waiting}
  - {word: noun, in: again, set: group = word, go: rest}
  - {word: det number noun name pronoun, in: open fronted again, set: group = word; head = word; subject = word, go: subject}
  - {word: det number noun name pronoun, in: inverted, agree: subject, set: group = subject; group & word; head = word, go: late}
  - {word: det number noun name pronoun, set: group = word; head = word, go: object}

  # Verbs: with a subject, before it, or with the subject of an outer clause
  - {word: be, in: subject waiting again, agree: subject group, set: subject & word; group = any, go: be}
  - {word: have, in: subject waiting again, agree: subject group, set: subject & word; group = any, go: have}
  - {word: verb, in: subject waiting again, agree: subject group, set: subject & word; group = any; object = ms, go: verb}
  - {word: be have verb, in: open fronted, after: object, cost: 4, set: subject = word; group = any, go: inverted}
  - {word: be have verb, in: open fronted, set: subject = word; group = any, go: inverted}
  - {word: be, holding: outer, agree: outer, cost: -4.5, set: subject = outer; subject & word; group = any; outer = none, go: be}
  - {word: have, holding: outer, agree: outer, cost: -4, set: subject = outer; subject & word; group = any; object = ms; outer = none, go: have}
  - {word: verb, holding: outer, agree: outer, cost: -4, set: subject = outer; subject & word; group = any; outer = none, go: verb}
  - {word: be, agree: subject head, cost: 2, set: subject & word; group = any, go: be}
  - {word: have, agree: subject head, cost: 2, set: subject & word; group = any; object = ms, go: have}
  - {word: verb, agree: subject head, cost: 2, set: subject & word; group = any, go: verb}
  - {word: order, in: open fronted again, set: subject = word; group = any, go: verb}
  - {word: order, cost: 6, set: subject = word; group = any, go: verb}

  # Clauses
  - {word: who, in: subject waiting, set: outer = subject; subject = group; subject | head; object = ms, go: subject}
  - {word: who, set: subject = group; subject | head; object = ms, go: subject}
  - {word: that, in: subject waiting, after: noun name adj early pp pronoun, set: outer = subject; object = group; object | head; object | ms, go: open}
  - {word: that, after: noun name adj pp pronoun, set: object = group; object | head; object | ms, go: open}
  - {word: that when, set: object = ms, go: open}
  - {word: but, set: object = ms; outer = none, go: again}
  - {word: and, in: be have verb object rest inverted late, go: again}

  # A sentence ends with every subject given its verb
  - {word: end, holding: outer, cost: 7}
  - {word: end, in: subject waiting, cost: 1.5}
