import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from transformers import WhisperFeatureExtractor

from sylcap.features import Leveller, LogMel, level_phrase


def test_features_equal_whispers_reference(speech):
    samples = np.concatenate([np.zeros(400, np.float32), speech])  # Whisper reflects the start; a stream cannot
    reference = WhisperFeatureExtractor()(samples, sampling_rate=16_000, return_tensors="np").input_features[0].T
    ours = LogMel().feed(samples)
    scaled = (np.maximum(ours, ours.max() - 8) + 4) / 4
    np.testing.assert_allclose(scaled, reference[: len(ours)], atol=1e-3)
    # The models' input differs from that only by a gain, which is a constant here.
    assert np.ptp(level_phrase(ours) - scaled) < 1e-5


@given(st.lists(st.integers(0, 8000), max_size=8))
def test_features_do_not_depend_on_the_cuts(speech, cuts):
    samples, extractor = speech[8000:16000], LogMel()
    pieces = [extractor.feed(piece) for piece in np.split(samples, sorted(cuts))]
    np.testing.assert_allclose(np.concatenate(pieces), LogMel().feed(samples), atol=1e-4)


def test_levelling_is_causal_and_undoes_gain(speech):
    loud, quiet = (LogMel().feed(speech * gain)[60:] for gain in (1, 0.03))
    whole, leveller = Leveller().feed(loud), Leveller()
    np.testing.assert_allclose(
        np.concatenate([leveller.feed(part) for part in np.array_split(loud, 40)]), whole, atol=1e-5
    )
    np.testing.assert_allclose(Leveller().feed(quiet), whole, atol=1e-2)
