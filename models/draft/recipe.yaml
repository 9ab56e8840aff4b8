name: draft
whisper: openai/whisper-tiny
head: {width: 256, blocks: 2}
schedule: {steps: 4200, batch_s: 64, head_rate: 0.0008, encoder_rate: 0.00008, warmup: 60, decay: 0.6, checkpoint_every: 100}
streaming:
  teacher: ../review/recipe.yaml
  chunks: [6, 4, 6, 8]
  left_context: 48
  lag: 2
  ctc_weight: 0.3
  distillation_weight: 1.0
  hidden_weight: 2.0
