"""Turns such as "hello", "yes" and "thanks", which are about nothing that could be looked up."""

from collections.abc import Iterable

from cuaderno.language.analyser import Word, terms

_PLEASANTRIES = frozenset(
    terms(
        """hello hi hey thanks thank thx ok okay yes yeah yep no nope not sure fine good great nice cool
        perfect awesome sounds morning afternoon evening night today bye goodbye see later soon please much
        lot got get go ahead continue all right alright help helpful me up again really well day welcome
        hola gracias muchas mil vale bueno buenos buenas dias tardes noches hoy tal estas bien genial
        perfecto claro adios hasta luego manana favor acuerdo entendido sigue todo ayuda"""
    )
) | frozenset("你您好谢感多早上晚安嗨再见可以行嗯对没问题明白太棒继续啊呀哈今天样怎么吗呢的了吧是")


def are_all(words: Iterable[Word]) -> bool:
    return all(map(_is_one, words))


def _is_one(word: Word) -> bool:
    form = word.forms[0]
    return not _PLEASANTRIES.isdisjoint(word.forms) or (not form.isascii() and _PLEASANTRIES.issuperset(form))
