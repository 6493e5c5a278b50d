"""Questions that the tracks cannot answer but the description can: words, the room, the background and clarity."""

import re
from collections.abc import Callable, Sequence

from sci_phi import prose
from soundscene.answers import CANNOT_TELL, NO, YES
from soundscene.descriptions import Describer, Description, Source
from soundscene.errors import EarwitnessError
from soundscene.motion import Motion
from soundscene.queries import Finding
from soundscene.queries.engine import cannot_tell
from soundscene.queries.quotes import MAY_BE_MISHEARD, Talk, quoted
from soundscene.queries.schema import Unknowable
from soundscene.records import Scene
from soundscene.transcripts import Transcript
from soundscene.vocabulary import is_a
from soundscene.wording import evidence, listed, name_of, sentence

type Resolver = Callable[[str, str], Talk]
"""From a mention, such as "the woman on the left", and a phrase of time. Raises Unknowable."""
type Transcriber = Callable[[], Transcript | None]

_ROOM = r"(room|space|hall|place|venue)"
_BE = r"(is|was|are|were|s)"
_WHO = r"(?!you |i |we )(?P<who>.+?)"
_WORDS = r"(?!(any|some)thing|a word|much|more|less|the (most|first|last))(?P<words>.+)"
_SAYING = r"(say|says|said|saying|utter(ed)?|mention(ed)?|talk(ing|ed)? about|tell(ing)? (me|us))"
_BACKGROUND = r"(background( noise| sound| level)?|noise floor|ambien(ce|t (noise|sound)))"
_TOPICS = {
    "who said": [rf"(who|which \w+) (said|says|mentions|mentioned) (the words? )?{_WORDS}"],
    "language": [
        rf"(in )?(what|which) language ({_BE}|do|does|did) (?P<who>.+?)"
        r"( (speak(ing)?|spoken|talk(ing)?|use|using))?( in)?"
    ],
    "words": [
        rf"what( exactly| words)? {_BE} (being )?(said|spoken)( by (?P<who>.+)| in th\w+ \w+| here)?",
        rf"what( exactly| words)? ({_BE}|do|does|did) {_WHO} {_SAYING}( exactly| in th\w+ \w+)?",
        rf"what {_WHO} (said|says|is saying|was saying)",
        rf"what {_BE} (?P<who>.+?)( s)? (exact )?words",
        r"(transcribe|write down|(a |the )?transcript(ion)?( of)?)( what)? ?(?P<who>.*?)( said| says)?",
    ],
    "says": [rf"(do|does|did) {_WHO} (say|mention) (the words? )?{_WORDS}"],
    "volume": [
        rf"how (big|large|small|spacious) {_BE} (the|this|that) {_ROOM}",
        rf"how (big|large|small) (the|this|that|a) {_ROOM} (is|was)( this| it)?",
        rf"(what {_BE} )?(the )?((size|volume) of (the|this) {_ROOM}|{_ROOM}( s)? (size|volume))",
        rf"what size {_BE} the {_ROOM}",
        rf"{_BE} (the|this|it a|this a) ?{_ROOM}? (?P<quality>big|large|small|tiny|huge)( {_ROOM})?",
    ],
    "rt60": [
        rf"((what|how long) {_BE} )?(the )?({_ROOM} s )?(r?t ?60|reverb(eration)?( time)?|decay time|echo time)"
        rf"( (of|in) (the|this) {_ROOM})?",
        rf"how (reverberant|echoey|echoing|live|dry|dead) {_BE} (it|(the|this) {_ROOM})",
        rf"how much (echo|reverb(eration)?) ({_BE} there|does (the|this) {_ROOM} have)( in (the|this) {_ROOM})?",
        rf"{_BE} (it|(the|this) {_ROOM})( very)? (?P<quality>reverberant|echoey|dry|dead)",
    ],
    "background": [
        rf"(what {_BE} (in )?|what (kind|sort|type) of |describe )(the )?{_BACKGROUND}( {_BE} (there|it)| like)?",
        rf"how (loud|noisy|quiet) {_BE} the {_BACKGROUND}",
    ],
    "clarity": [rf"how clear(ly)? {_BE} {_WHO}( heard)?", rf"what {_BE} the (c ?50|clarity)( (of|for) {_WHO})?"],
    "scene": [rf"describe (the|this) (whole|entire|full) (scene|recording|clip)|describe (the|this) {_ROOM}"],
}  # fmt: skip
_POLITE = r"((please|so|and|ok|okay|hey|roughly|about|can you|could you|do you know|tell me|give me|estimate) )*"
_WHEN = r"(?P<when> (between|from|after|before|during|while|at|in the (first|last|second)) .+)?"
_WHOLE = re.compile(r"(the |this )?(it|this|recording|clip|audio|speech|everything|everyone|they|people|being|spoken)?")
_BOUNDS = {"volume": (60, 500), "rt60": (0.35, 0.75)}
"""Below the first a room is plainly small or dry, and above the second large or reverberant."""
_LESSER = ("small", "tiny", "dry", "dead")


def topic_of(question: str) -> tuple[str, dict[str, str]] | None:
    """Only a whole question counts, so that "would you say he crosses the room?" stays one about movement."""
    plain = _plain(question)
    for topic, patterns in _TOPICS.items():
        for pattern in patterns:
            when = _WHEN if topic in ("words", "language") else ""
            if match := re.fullmatch(rf"{_POLITE}(?:{pattern}){when}( please| roughly)?", plain):
                return topic, {name: text for name, text in match.groupdict().items() if text}
    return None


def narrate(
    scene: Scene,
    describe: Describer,
    transcribe: Transcriber | None,
    question: str,
    choices: Sequence[str],
    resolve: Resolver,
) -> Finding | None:
    """None for a question of another kind."""
    if not (found := topic_of(question)):
        return None
    topic, parts = found
    try:
        who = "" if _WHOLE.fullmatch(parts.get("who", "")) else parts["who"]
        talk = resolve(who or "the speaker", parts.get("when", "")) if who or "when" in parts else Talk()
        transcript = transcribe() if transcribe and topic == "words" else None
        if transcript and transcript.turns:
            finding = quoted(scene, transcript, talk)
        elif topic in ("volume", "rt60", "background", "scene"):
            finding = _of_the_room(describe(), topic, parts.get("quality"))
        else:
            sources = [source for source in describe().sources if talk.ids is None or source.track_id in talk.ids]
            finding = _of_sources(scene, sources, topic, parts.get("words", ""))
            if topic == "words" and talk.spans_s is not None:
                raise Unknowable("the words have no times")
    except (Unknowable, EarwitnessError) as reason:
        return cannot_tell(scene, str(reason).rstrip("."))
    if not choices:
        return finding
    fitting = [choice for choice in choices if _contains(finding.answer, choice)]
    if len(fitting) == 1:
        return finding.model_copy(update={"answer": fitting[0]})
    remark = f"No one choice matches what was found: {finding.answer}. {finding.remark}"
    return finding.model_copy(update={"answer": CANNOT_TELL, "remark": remark})


def _of_the_room(description: Description, topic: str, quality: str | None) -> Finding:
    room, background = description.room, description.background
    if topic == "scene":
        return Finding(answer=f"sources heard: {len(description.sources)}", remark=description.text.replace("\n", " "))
    if topic == "background":
        if background.loudness_db is None:
            raise Unknowable("no background can be heard")
        answer = f"{background.label}, at {background.loudness_db:z.0f} dB"
        return Finding(answer=answer, remark="The level is A-weighted and relative to full scale.")
    if (value := room.volume_m3 if topic == "volume" else room.rt60_s) is None:
        raise Unknowable("the recording does not show the room, which takes two channels and sounds that stop in it")
    answer = f"very roughly {value:.0f} m³" if topic == "volume" else f"about {value:.1f} s"
    if quality:
        low, high = _BOUNDS[topic]
        answer = CANNOT_TELL if low <= value <= high else YES if (value < low) == (quality in _LESSER) else NO
    between = " That lies in between." if answer == CANNOT_TELL else ""
    return Finding(answer=answer, remark=prose.room_sentence(room) + between)


def _of_sources(scene: Scene, sources: list[Source], topic: str, words: str) -> Finding:
    field = {"clarity": "c50_db", "language": "language"}.get(topic, "transcript")
    tracks = {track.id: track for track in scene.tracks}
    known = [
        (tracks[source.track_id], value)
        for source in sources
        if source.track_id in tracks and (value := getattr(source, field)) is not None
    ]
    if not known:
        spoke = any(is_a(source.label, "speech") for source in sources)
        reasons = {"c50_db": "its clarity could not be measured", "language": "the language could not be made out"}
        raise Unknowable(
            reasons.get(field, "no words could be made out") if spoke or topic == "clarity" else "that is not speech"
        )
    form = {"c50_db": "a C50 of about {:z.0f} dB", "language": "language code {}"}.get(field, '"{}"')
    each = [f"{name_of(track, scene)}: {form.format(value)}" for track, value in known]
    answer, remark = form.format(known[0][1]) if len(known) == 1 else "; ".join(each), ""
    if topic != "clarity":
        remark = MAY_BE_MISHEARD
    if words:
        saying = [name_of(track, scene) for track, value in known if _contains(value, words)]
        # A transcript can miss a word, so its absence is no "No".
        answer = CANNOT_TELL if not saying else YES if topic == "says" else listed(saying)
        remark = f"{sentence('; '.join(each))} {remark}"
    cited = [evidence(Motion.of(track), scene) for track, _ in known]
    return Finding(answer=answer, remark=remark, evidence=cited, track_ids=[track.id for track, _ in known])


def _contains(text: str, words: str) -> bool:
    return f" {_plain(words)} " in f" {_plain(text)} "


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+(?:[.:]\d+)*", text.casefold()))
