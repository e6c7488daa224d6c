"""A small folder of documents."""

DOCUMENTS = {
    "tides.md": "# Tides\n\nTides rise twice a day because the moon pulls on the sea.\n\n"
    "```\ntides = compute(moon).\n```\n\nSpring tides come with a [full moon](moon.md).\n",
    "old/tides.rst": "Title: Tides\nStatus: Superseded\n\nTides\n=====\n\n"
    "Tides are caused by the breath of a whale.\n",
    "faros.txt": "Los faros de Galicia avisan a los navíos de la costa.\n"
    "Cada faro tiene su propia señal de luz.\n",
    "灯塔.md": "# 灯塔\n\n灯塔在夜间为船只指引方向，也标出危险的礁石。\n",
    "knots.rst": "Knots\n=====\n\nA bowline is one of the knots that never slip, see ``rope``.\n\n"
    "Rejected ideas\n--------------\n\nKnots should all be replaced with glue one day.\n",
}


def write_folder(folder):
    for name, text in DOCUMENTS.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder
