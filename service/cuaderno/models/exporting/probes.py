"""The texts on which an export must agree with its original."""

_LONG = " ".join(
    f"On day {day} the ferry left {day % 7} minutes late, and the harbour master noted the wind."
    for day in range(40)
)

TEXTS = (
    "",
    " \n",
    "ok",
    "Who approved the budget for the new warehouse?",
    "  The tenant prefers EMAIL to calls,\tand never before 9:30.\n\nThanks!  ",
    "Error E4012 in src/billing/retry.py: timeout after 30s (see https://example.com/a?b=1)",
    "¿Cuándo llegó el niño a la estación de Logroño?",
    "La reunión se aplazó al jueves porque faltaba el informe de ventas.",
    "会议推迟到星期四，因为销售报告还没有完成。",
    "Ｆｕｌｌ width, ﬁ, e\u0301, 🙂🦩, \U00013000\U00013001, Привет, مرحبا and </s> [SEP] <unk>",
    _LONG,
)

PAIRS = (
    ("The shop closes at six.", "The shop closes at nine."),
    ("Ana moved to Lisbon in March with her two dogs.", "Ana has pets."),
    ("Ana speaks French.", "Ana plays the cello."),
    ("Who approved the budget?", "The budget was approved by the board on Monday."),
    ("El tren sale a las ocho.", "El tren no sale por la mañana."),
    ("他每天骑自行车上班。", "He cycles to work."),
    ("", "ok"),
    (TEXTS[4], TEXTS[9]),
    ("Was the ferry late?", _LONG),
)
