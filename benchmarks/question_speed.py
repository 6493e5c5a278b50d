"""The time that each kind of question takes on an hour's scene with 400 noisy tracks.

python benchmarks/question_speed.py
"""

import time

import numpy as np

from agent.builtin import answer
from soundscene.geometry import FRAMES_PER_S
from soundscene.records import Scene, Track
from soundscene.vocabulary import LABELS

HOUR_S, TRACKS = 3600, 400
HEARD = ("male speech", "female speech", "dog", "car", "footsteps", "telephone", "door", "music")
QUESTIONS = (
    "Do any two sounds cross paths?",
    "Do the man and the woman cross paths?",
    "Did the dog come closer?",
    "Did the cow come closer?",
    "Did anything circle around me?",
    "Are all the sounds moving?",
    "Is the man the only one who moves away?",
    "Is the dog closer than the car?",
    "Does anything move faster than the car?",
    "Do any two sounds get closer to each other?",
    "Are the man and the woman ever within 1 m of each other?",
    "Do the dog and the phone move the same way?",
    "Was every knock followed by a bark?",
    "Did the dog bark every time the phone rang?",
    "Did the man move while the music was playing?",
    "Is the dog ever heard on its own?",
    "Was there any silence?",
    "Does the man move left and then come closer?",
    "Which sound is closest?",
    "Which sound moves fastest?",
    "Which sounds come closer?",
    "What came right after the phone?",
    "How many times did the dog bark?",
    "How many sounds are heard at once?",
    "How long do the man and the woman overlap?",
    "When did the dog bark?",
    "When does anything move left?",
    "Where is the car?",
    "In what order do the sounds start?",
)
CHOICES = {
    "Which changed direction more?": ("The man", "The woman", "About the same"),
    "Which statement is true?": ("The dog crosses paths with the car", "All sounds stay still", "The man circles"),
    "How does the car move?": ("Left to right", "Closer, then farther", "It stays still", "It moves away"),
}


def hour() -> Scene:
    """Each source sounds for up to half a minute, in up to three spells. Half of them move."""
    rng, tracks = np.random.default_rng(0), []
    for number in range(TRACKS):
        lengths = rng.integers(5, 100, rng.integers(1, 4))
        first = rng.integers((HOUR_S - 60) * FRAMES_PER_S)
        frames = first + np.concatenate([200 * spell + np.arange(length) for spell, length in enumerate(lengths)])
        along = np.linspace(0, rng.integers(2), len(frames))
        tracks.append(
            Track(
                id=number,
                label=HEARD[number % len(HEARD)],
                confidence=rng.uniform(0.5, 1),
                other_labels=rng.choice(HEARD, 2).tolist(),
                time_s=(frames / FRAMES_PER_S).tolist(),
                azimuth_deg=(rng.uniform(-50, 50) + rng.uniform(-40, 40) * along).tolist(),
                distance_m=(rng.uniform(1, 5) * np.exp(rng.uniform(-1, 1) * along)).tolist(),
                azimuth_noise_deg=6,
                distance_noise=0.2,
            )
        )
    return Scene(duration_s=HOUR_S, layout="stereo", tracks=tracks, listened_for=list(LABELS))


if __name__ == "__main__":
    scene = hour()
    answer(scene, "Is there a dog?")  # Loads the parser.
    for question in (*QUESTIONS, *CHOICES):
        start = time.process_time()
        result = answer(scene, question, CHOICES.get(question, ()))
        print(f"{time.process_time() - start:5.2f} s  {question}  {result.query}  {result.answer[:30]}")
