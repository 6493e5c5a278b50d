"""The measured narrator: tracks, an acoustics estimator, and Whisper on a beam toward each talker."""
