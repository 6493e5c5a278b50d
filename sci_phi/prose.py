"""A description in sentences."""

import json

from soundscene.descriptions import Background, Description, Room, Source
from soundscene.wording import listed

FOLDED = "Two channels show neither front against back nor height, so a direction in front may as well be behind."


def with_text(description: Description) -> Description:
    count = len(description.sources)
    heard = {0: "No source was heard.", 1: "There is one source:"}.get(
        count, f"There are {count} sources, loudest first:"
    )
    lines = [room_sentence(description.room), background_sentence(description.background), heard]
    for place, source in enumerate(description.sources, 1):
        number = f"{place}." if source.track_id is None else f"#{source.track_id}"
        lines.append(f"{number} {source_sentences(source)}")
    if count or description.background.loudness_db is not None:
        lines.append("Levels are A-weighted and relative to full scale, not sound pressure levels.")
    return description.model_copy(update={"text": "\n".join(filter(None, lines))})


def room_sentence(room: Room) -> str:
    facts = [f"a volume of very roughly {room.volume_m3:.0f} m³"] if room.volume_m3 else []
    facts += [f"a reverberation time (RT60) of about {room.rt60_s:.1f} s"] if room.rt60_s else []
    return f"The room has {listed(facts)}." if facts else ""


def background_sentence(background: Background) -> str:
    level = "" if background.loudness_db is None else f" at {background.loudness_db:z.0f} dB"
    if background.label:
        return f"The background is {background.label}{level}."
    return f"The background lies{level}." if level else ""


def source_sentences(source: Source) -> str:
    facts = [f"{source.onset_s:.1f} to {source.offset_s:.1f} s", source.direction]
    facts.append(None if source.distance_m is None else f"about {source.distance_m:.1f} m away")
    facts.append(None if source.loudness_db is None else f"{source.loudness_db:z.0f} dB")
    facts.append(None if source.c50_db is None else f"clarity (C50) {source.c50_db:z.0f} dB")
    text = f"{source.label[:1].upper()}{source.label[1:]}: {', '.join(filter(None, facts))}."
    if source.movement:
        text += f" It {source.movement}."
    if source.transcript:
        language = f" ({source.language})" if source.language else ""
        text += f" It says{language}: {json.dumps(source.transcript, ensure_ascii=False)}"
    return text
