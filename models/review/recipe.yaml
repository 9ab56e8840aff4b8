name: review
whisper: openai/whisper-base
head: {width: 256, blocks: 4, dropout: 0.1}
schedule: {steps: 1650, batch_s: 40, head_rate: 0.0005, encoder_rate: 0.00005, anchor_weight: 1.5, warmup: 80, decay: 0.7, weight_decay: 0.05, checkpoint_every: 100}
scenes:
  held_out: 0.12
  non_speech: 0.05
  rooms: 300
  noise: [noise-esc10, noise-ms-snsd]
  lexique: Lexique383.tsv.xz
  speech:
    - {corpus: en-librispeech, language: en, passes: 1.5, untranscribed_passes: 1.2}
    - {corpus: en-librispeech-more, language: en, passes: 0.7}
    - {corpus: en-common-voice, language: en, passes: 2, untranscribed_passes: 1.4}
    - {corpus: en-common-voice-v1, language: en, passes: 1.4}
    - {corpus: en-speechocean762, language: en, passes: 0.3}
    - {corpus: en-arctic, language: en, passes: 0.5}
    - {corpus: en-kathleen, language: en, passes: 0.4}
    - {corpus: en-an4, language: en, passes: 0.4}
    - {corpus: en-vctk, language: en, passes: 1}
    - {corpus: en-ljspeech, language: en, passes: 1}
    - {corpus: en-speech-commands, language: en, passes: 0.3}
    - {corpus: en-coffee-orders, language: en, untranscribed_passes: 0.4}
    - {corpus: en-ami-excerpts, language: en, untranscribed_passes: 2}
    # The first two sets are under the GPL, which the models' licence cannot carry. The third is kept for tuning.
    - {corpus: fr-clips, language: fr, passes: 2, untranscribed_passes: 1.5, leave_out: [gcompris-*, tuxpaint-*, commonvoice-*]}
    - {corpus: fr-librivox, language: fr, untranscribed_passes: 2, book: fr-librivox-book.txt.xz, held_out: [Cocotte, Frédéric_Surget, Martine]}
    - {corpus: fr-synthetic, language: fr, passes: 0.6}
