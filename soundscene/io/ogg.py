"""What the last page of an Ogg file says, which FFmpeg passes over if it is cut or damaged."""

from soundscene.io.window import Window

_PAGE_BYTES = 1 << 16


def ends_within_a_page(file: Window) -> bool:
    page = _last_page(file)
    if len(page) < 27:
        return True
    beyond = len(page) - 27 - page[26] - sum(page[27 : 27 + page[26]])
    is_marked_last = page[5] & 4  # Not every writer marks it, and a tag may follow it.
    return beyond < 0 or (beyond > 0 and not is_marked_last)


def last_sample(file: Window) -> int | None:
    """Where the last page ends on its stream's clock, if it is whole."""
    sample = int.from_bytes(_last_page(file)[6:14], "little", signed=True)
    return sample if sample > 0 and not ends_within_a_page(file) else None


def last_page_start(file: Window) -> int:
    return file.size - len(_last_page(file))


def _last_page(file: Window) -> bytes:
    tail = file.peek(max(file.size - _PAGE_BYTES, 0), _PAGE_BYTES)
    return tail[max(tail.rfind(b"OggS\0"), 0) :]
