# What the wearer reads, by its English. `{}` stands for a part that varies. The first pattern that fits is used.

# The status, which must fit a small panel
Listening: À l'écoute
Hearing speech: Quelqu'un parle
Loud sound: Bruit fort
Too loud: Trop fort
Missed some: Son perdu
Paused: En pause
Mic muted: Micro coupé
No microphone: Pas de micro
Low power: Batterie faible
Stalled: Bloqué

# Notices
"{}; trying again": "{} ; nouvel essai"
listening to {}: à l'écoute de {}
paused: en pause
paused; the microphone is off: en pause ; le micro est éteint
paused; the microphone is stuck, and is ignored: en pause ; le micro est bloqué, et n'est pas écouté
microphone is muted: le micro est coupé
microphone is on again: le micro est de nouveau ouvert
the microphone has stopped: le micro s'est arrêté
no microphone found: aucun micro trouvé
the microphone is busy or absent ({}): le micro est occupé ou absent ({})
the sound system is not ready ({}): le système audio n'est pas prêt ({})
"no microphone has {} in its name (found: {})": "aucun micro n'a {} dans son nom (trouvés : {})"
"{}.{} s of sound was missed": "{},{} s de son perdu"
"{} s of sound was missed": "{} s de son perdu"
loud sound: bruit fort
too loud for the microphone: trop fort pour le micro
power is low: la batterie est faible
falling behind; captions are less accurate for now: en retard ; les sous-titres sont moins précis pour l'instant
caught up; captions are at full accuracy again: retard rattrapé ; les sous-titres ont retrouvé leur précision

# Faults
"this will not outlast a restart: {}": "ce choix sera perdu au redémarrage : {}"
"your words are not in use: {}": "vos mots ne sont pas utilisés : {}"
"history is not being saved: {}": "l'historique n'est pas enregistré : {}"
the panel does not work ({}): l'écran ne fonctionne pas ({})
"the motor does not work: {}": "le vibreur ne fonctionne pas : {}"
"the button does not work: {}": "le bouton ne fonctionne pas : {}"
"{} is not a word": "{} n'est pas un mot"
"{}... is longer than {} characters": "{}… dépasse {} caractères"
that would make more than {} words; remove some first: cela ferait plus de {} mots ; retirez-en d'abord
"{} has no sounds; spell what it sounds like": "{} n'a aucun son ; écrivez comment il se prononce"
cannot guess how {} is said in {}; spell what it sounds like: impossible de deviner le son de {} dans {} ; écrivez comment il se prononce
scan the QR code again: scannez de nouveau le code QR

# The page
Sylcap captions: Sous-titres Sylcap
Connecting: Connexion
Sound level: Niveau sonore
Captions: Sous-titres
Back to newest: Revenir à la fin
Pause: Pause
Resume: Reprendre
Reply: Répondre
A−, smaller text: A−, texte plus petit
A+, larger text: A+, texte plus grand
More: Plus
Newest caption: Dernier sous-titre
Your reply: Votre réponse
Type, then show the screen: Écrivez, puis montrez l'écran
Clear: Effacer
Close: Fermer
Add a name or word: Ajouter un nom ou un mot
Sounds like (optional): Se prononce (facultatif)
Add: Ajouter
Show: Afficher
Words: Mots
Syllables: Syllabes
Single sounds: Sons isolés
Language: Langue
Colours: Couleurs
White on black: Blanc sur noir
Yellow on black: Jaune sur noir
Green on black: Vert sur noir
Black on white: Noir sur blanc
Mirror, for glasses: Miroir, pour lunettes
Save transcript: Enregistrer le texte
Added {}, said as {}: "{} est ajouté, et se prononce {}"
Sylcap has restarted: Sylcap a redémarré
some lines were missed: des lignes ont été perdues
Sylcap cannot be reached: Sylcap est injoignable
"No access: scan the QR code": "Accès refusé : scannez le code QR"
"Cut off: reconnecting": "Coupé : reconnexion"

# Corrections and talkers
Correct a word: Corriger un mot
Word before: Mot précédent
Word after: Mot suivant
Choices: Propositions
Or type it: Ou écrivez-le
Correct: Corriger
Undo last correction: Annuler la dernière correction
(no word): (aucun mot)
for “{}”: pour « {} »
“{}” is “{}” again: « {} » redevient « {} »
that line is too old to correct: cette ligne est trop ancienne pour être corrigée
that word is not in the line: ce mot n'est pas dans la ligne
only words can be corrected: seuls les mots peuvent être corrigés
there is nothing to undo: il n'y a rien à annuler
there can be {} corrections; undo some with `sylcap corrections`: il y a déjà {} corrections ; annulez-en avec `sylcap corrections`
"accents are not being recognised: {}": "les accents ne sont pas reconnus : {}"
this language has no model for that: cette langue n'a pas de modèle pour cela
that needs the review that it was trained with: il faut pour cela le modèle de relecture d'origine
"the models have changed, so enrol again: {}": "les modèles ont changé ; inscrivez de nouveau : {}"
"Read this aloud, in your usual voice:": "Lisez ceci à voix haute, comme vous parlez d'habitude :"
"{} words heard": "{} mots entendus"
