"""The motion benchmark: generating questions from labelled scenes, answering them in a batch, and scoring."""
