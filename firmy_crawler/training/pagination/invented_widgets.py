"""Invents what looks like a pager and is none: sliders, banners, tickers, tabs and calendars."""

import random

from ...vocabulary import vocabulary


def invented_widget(chance: random.Random) -> str:
    return chance.choices([_slider, _calendar, _fixed], [12, 1, 7])[0](chance)


def _fixed(chance: random.Random) -> str:
    return str(chance.choice(vocabulary("invented_widgets", __package__)["fixed"]))


def _slider(chance: random.Random) -> str:
    parts = vocabulary("invented_widgets", __package__)
    count = chance.choice([2, 3, 3, 4, 5, 6, 8, 12])
    slide, target = chance.choice(parts["slides"]), chance.choice(parts["targets"])
    opening, closing = ("<button type=button", "</button>") if chance.random() < 0.25 else ("<a", "</a>")
    target = target if opening == "<a" or not target.startswith("href") else ""

    def control(text: object, number: int, name: str) -> str:
        return f'{opening} {target.format(number)} class="{name}">{text}{closing}'

    has_dots = chance.random() < 0.65
    item, label = chance.choice(["{}", "<li>{}</li>", "<span>{}</span>"]), chance.choice(parts["dots"])
    current, first = chance.choice(["on", "active", "selected", "", ""]), chance.choice([0, 1])
    dots = "".join(
        item.format(control(label.format(n + 1), n + first, "" if n else current)) for n in range(count * has_dots)
    )
    arrows = ["", ""]
    if not has_dots or chance.random() < 0.5:
        texts = chance.choice(parts["arrows"])
        names = chance.choice(parts["arrow_names"] + ([["", ""]] if texts[0] else []))
        target = target if "{" not in target else 'href="#"'
        arrows = [control(text, 0, name) for text, name in zip(texts, names, strict=True)]
    if chance.random() < 0.3:
        arrows[0] += control(chance.choice(parts["pauses"]), 0, chance.choice(["", "stop", "btn_pause"]))
    dots = f'<div class="{chance.choice(parts["dot_boxes"])}">{dots}</div>' if chance.random() < 0.7 else dots
    controls = chance.choice([arrows[0] + dots + arrows[1], dots + "".join(arrows)])
    slides = f"<ul>{''.join(f'<li>{slide.format(n)}</li>' for n in range(count))}</ul>"
    controls = f'<div class="{chance.choice(parts["dot_boxes"])}">{controls}</div>'
    # Where the slides have as much text as a list's items, only a name tells their numbers from a pager's.
    box = chance.choice(
        parts["boxes"] + (parts["vague_boxes"] if slide.count("<a") < 2 * slide.count("<img") or not has_dots else [])
    )
    return f'<div class="{box}">{slides + controls if chance.random() < 0.7 else controls + slides}</div>'


def _calendar(chance: random.Random) -> str:
    address, share = chance.choice(["/2021/04/{:02}/", "/events?day={}", "/?m=202104{:02}"]), chance.uniform(0.2, 1)
    days = [f'<a href="{address.format(n)}">{n}</a>' if chance.random() < share else str(n) for n in range(1, 29)]
    weeks = "".join(f"<tr><td>{'</td><td>'.join(days[start : start + 7])}</td></tr>" for start in range(0, 28, 7))
    months = '<tr><td><a href="/2021/03/">« Mar</a></td><td><a href="/2021/05/">May »</a></td></tr>'
    return f"<table>{weeks}{months}</table>"
