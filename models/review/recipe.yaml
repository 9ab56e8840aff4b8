name: review
whisper: openai/whisper-base
head: {width: 256, blocks: 4, dropout: 0.1}
schedule: {steps: 7000, batch_s: 80, head_rate: 0.002, warmup: 200, decay: 0.7, weight_decay: 0.1, checkpoint_every: 1000}
scenes:
  held_out: 0.12
  non_speech: 0.09
  rooms: 200
  noise: [noise-esc10, noise-ms-snsd]
  speech:
    - {corpus: en-librispeech, language: en, passes: 1.25}
    - {corpus: en-common-voice, language: en, passes: 2, untranscribed_passes: 0.2}
    - {corpus: en-common-voice-v1, language: en, passes: 0.9}
    - {corpus: en-speechocean762, language: en, passes: 0.3}
    - {corpus: en-arctic, language: en, passes: 0.4}
    - {corpus: en-kathleen, language: en, passes: 0.3}
    - {corpus: en-an4, language: en, passes: 0.4}
    - {corpus: en-vctk, language: en, passes: 1}
    - {corpus: en-coffee-orders, language: en, untranscribed_passes: 0.3}
    # Those two sets are under the GPL, which the models' licence cannot carry.
    - {corpus: fr-clips, language: fr, passes: 1, untranscribed_passes: 0.5, leave_out: [gcompris-*, tuxpaint-*]}
    - {corpus: fr-librivox, language: fr, untranscribed_passes: 0.3}
