name: voice
head: {width: 128, blocks: 4, dropout: 0.05}
schedule: {steps: 15000, batch_s: 240, head_rate: 0.003, warmup: 100, decay: 0.6, weight_decay: 0.05, checkpoint_every: 200}
voices:
  tapes: ../review/recipe.yaml
  size: 64
  # How often each corpus's talkers are heard. The first four have many talkers at one microphone, as a wearer does.
  corpora: {
    en-speechocean762: 0.16, en-an4: 0.05, en-coffee-orders: 0.02, en-vctk: 0.005,
    en-librispeech: 0.27, en-librispeech-more: 0.01, en-common-voice: 0.33, en-common-voice-v1: 0.12, fr-librivox: 0.025,
    fr-clips: 0.01,
  }
