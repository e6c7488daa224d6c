"""Find payment cards' numbers, and tell them from orders' and parcels'."""

import re
from collections.abc import Iterator

_NUMBER = re.compile(
    r"[2-6](?<![A-Za-z0-9_/#+=.-].)(?<![0-9]{4} .)[0-9]{3}"
    r"(?:(?P<gap>[ -])(?:[0-9]{6}(?P=gap)[0-9]{4,5}|[0-9]{4}(?P=gap)[0-9]{4}(?P=gap)[0-9]{1,4})|[0-9]{9,15})"
    r"(?![A-Za-z0-9_]|[.-][0-9]| [0-9]{4} [0-9]{2}(?![0-9/]))"
)
_LAST_GROUP = re.compile(r"[ -][0-9]{3}(?![0-9])")
_NAMES = re.compile(
    r"(?P<card>card|(?<![a-z])(?:visa|amex|cc|pan|debit|credit|maestro|discover|unionpay|american express)"
    r"(?![a-z])|tarjeta|卡|银联)"
    r"|order|tracking|parcel|package|shipment|booking|invoice|ticket|reference|serial|imei|iban|isbn"
    r"|pedido|seguimiento|env[ií]o|reserva|factura|[订訂运運][单單]|[单單][号號]|快[递遞]",
    re.IGNORECASE,
)
_NAMED_WITHIN = 50


def numbers(text: str) -> Iterator[tuple[int, int]]:
    """Those with a valid check digit that are called a card, or are grouped like one and called nothing."""
    for found in _NUMBER.finditer(text):
        start, end = found.span()
        names = list(_NAMES.finditer(text, max(start - _NAMED_WITHIN, 0), start))
        name = names[-1] if names else _NAMES.search(text, end, end + _NAMED_WITHIN // 2)
        if (name and name["card"]) or (found["gap"] and not names):
            if _checks(found[0]):
                yield start, end
            elif (last := _LAST_GROUP.match(text, end)) and _checks(found[0] + last[0]):
                yield start, last.end()


def _checks(number: str) -> bool:
    """Luhn's test."""
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    total = sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    return len(digits) <= 19 and total % 10 == 0
